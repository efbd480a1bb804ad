// A job's output as blocks that are each quick to render, however long the log is.
import { isScript, type Output } from '../../protocol/output.ts';
import type { Message } from '../../protocol/talk.ts';

export interface ToolCall {
  tool: string;
  input: string;
  result?: string;
}

export type TextBlock = { type: 'text' | 'stderr' | 'note'; text: string };
/** A `script` is the job's setup or a check. It has one call, whose output comes in pieces. */
export type CallsBlock = { type: 'tools' | 'script'; calls: ToolCall[] };
export type Block = TextBlock | CallsBlock;

/** Text is cut at a paragraph's end after half of this, and elsewhere only if there is none. */
export const BLOCK_CHARS = 4000;
const BLOCK_CALLS = 40;

const FENCE = /^ {0,3}(`{3,40}|~{3,40})(.*)$/;

/** Where to cut a long text, and the code fence that is open there. */
function findCut(text: string, isMarkdown: boolean): { at: number; fence: string } {
  let [at, fence] = [0, ''];
  for (const line of text.slice(0, BLOCK_CHARS).split('\n').slice(0, -1)) {
    at += line.length + 1;
    const [, marks = '', rest = ''] = (isMarkdown && FENCE.exec(line.trimEnd())) || [];
    if (!fence) fence = rest.includes('`') ? '' : marks;
    else if (marks.startsWith(fence) && !rest) fence = '';
    if (at > BLOCK_CHARS / 2 && !fence && !line.trim()) break;
  }
  if (at > BLOCK_CHARS / 4) return { at, fence };
  // One long line. It is cut between two characters, not within a surrogate pair.
  return { at: BLOCK_CHARS - Number(/[\uDC00-\uDFFF]/.test(text.charAt(BLOCK_CHARS))), fence };
}

function appendText(blocks: Block[], type: 'text' | 'stderr', piece: string, isMarkdown: boolean): void {
  const last = blocks.at(-1);
  let text = last?.type === type ? (blocks.pop() as TextBlock).text + piece : piece;
  while (text.length > BLOCK_CHARS) {
    const { at, fence } = findCut(text, isMarkdown);
    blocks.push({ type, text: text.slice(0, at) });
    // Markdown closes a fence at the end of a block, so the next one opens it again.
    text = (fence && `${fence}\n`) + text.slice(at);
  }
  blocks.push({ type, text });
}

function appendCall(blocks: Block[], { type, text, tool = 'tool' }: Output): void {
  const last = blocks.at(-1);
  const earlier = last?.type === 'tools' ? last.calls : [];
  const asked = earlier.findIndex((call) => call.tool === tool && call.result === undefined);
  if (type === 'tool_result' && asked >= 0) {
    const calls = earlier.map((call, place) => (place === asked ? { ...call, result: text } : call));
    blocks[blocks.length - 1] = { type: 'tools', calls };
    return;
  }
  const call = type === 'tool' ? { tool, input: text } : { tool, input: '', result: text };
  if (earlier.length === 0 || earlier.length === BLOCK_CALLS) blocks.push({ type: 'tools', calls: [call] });
  else blocks[blocks.length - 1] = { type: 'tools', calls: [...earlier, call] };
}

function appendScript(blocks: Block[], { type, text }: Output, tool: string): void {
  const last = blocks.at(-1);
  if (type === 'tool_result' && last?.type === 'script') {
    blocks[blocks.length - 1] = {
      ...last,
      calls: last.calls.map((call) => ({ ...call, result: (call.result ?? '') + text })),
    };
  } else
    blocks.push({
      type: 'script',
      calls: [type === 'tool' ? { tool, input: text } : { tool, input: '', result: text }],
    });
}

/** A block that changes is replaced, so the others need not be rendered again. */
export function appendOutput(blocks: Block[], output: Output, isMarkdown: boolean): void {
  const { type, text, tool } = output;
  if (tool && isScript(tool)) appendScript(blocks, output, tool);
  else if (type === 'tool' || type === 'tool_result') appendCall(blocks, output);
  else if (type === 'note') blocks.push({ type, text });
  else appendText(blocks, type, text, isMarkdown && type === 'text');
}

export type MessageBlock = { type: 'message'; message: Message };

const DELIVERY_NOTE = /^Message (\d+) from /;

/** Each message stands in place of the note that its delivery left in the output. The others come last. */
export function withMessages(blocks: Block[], messages: Message[]): (Block | MessageBlock)[] {
  const unplaced = new Map(
    messages.map((message): [number, MessageBlock] => [message.seq, { type: 'message', message }]),
  );
  const placed = blocks.map((block) => {
    const seq = block.type === 'note' ? Number(DELIVERY_NOTE.exec(block.text)?.[1]) : 0;
    const message = unplaced.get(seq);
    unplaced.delete(seq);
    return message ?? block;
  });
  return [...placed, ...unplaced.values()];
}
