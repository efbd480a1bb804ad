import { parse } from 'shell-quote';
import { z } from 'zod';
import type { Reader } from '../adapter.ts';
import type { AgentTurn } from '../agent-turn.ts';
import { count, fieldsOf, listOf, words } from '../event-fields.ts';
import { subjectOf, type ToolCall } from '../tool-use.ts';
import type { TurnRequest } from '../turn.ts';
import { SANDBOX_REFUSAL, unreportedDenials } from './denials.ts';

const Item = z.object({
  id: words,
  type: words,
  status: words,
  text: words,
  message: words,
  command: words,
  aggregated_output: words,
  changes: listOf(z.object({ path: words })),
  tool: words,
  arguments: fieldsOf,
  query: words,
});
type Item = z.infer<typeof Item>;

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: words }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: Item }),
  z.object({ type: z.literal('error'), message: words }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: words }).catch({ message: '' }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }).nullish(),
  }),
]);

/** Codex shows a command inside the `bash -lc "…"` that runs it. */
function unwrapped(command: string): string {
  const [, flag, script, ...more] =
    /^\S*sh -l?c /.test(command) && !command.includes('${') ? parse(command, (name) => `$${name}`) : [];
  return flag && typeof script === 'string' && more.length === 0 ? script : command;
}

function toolCall(item: Item): ToolCall | undefined {
  switch (item.type) {
    case 'command_execution':
      return { name: 'shell', subject: unwrapped(item.command), effect: 'command' };
    case 'file_change':
      return { name: 'apply_patch', subject: item.changes.map(({ path }) => path).join(', '), effect: 'edit' };
    case 'mcp_tool_call':
      return { name: item.tool, subject: subjectOf(item.arguments), effect: 'other' };
    case 'web_search':
      return { name: 'web_search', subject: item.query, effect: 'read' };
  }
}

export function reader(turn: AgentTurn, { resumeSessionId, permissions, environment, sandbox }: TurnRequest): Reader {
  const hasOwnSandbox = permissions !== 'full' && !sandbox;
  function readItem(item: Item, completed: boolean) {
    if (item.type === 'error') return turn.warn(`Codex: ${item.message}`);
    turn.progress();
    if (item.type === 'agent_message' && completed) return turn.message(item.text);
    const call = toolCall(item);
    if (!call) return;
    turn.toolCalled(item.id, call);
    if (!completed) return;
    const refused = hasOwnSandbox && SANDBOX_REFUSAL.test(item.aggregated_output);
    const wasDenied = item.status === 'declined' || (item.status === 'failed' && refused);
    turn.toolReturned(
      item.id,
      item.aggregated_output,
      wasDenied ? 'denied' : item.status === 'failed' ? 'error' : 'ok',
    );
  }

  return {
    event(json: unknown) {
      const event = Event.safeParse(json).data;
      switch (event?.type) {
        case 'thread.started':
          // Given an id that it does not know, Codex may start a new thread without a word.
          return resumeSessionId && event.thread_id.toLowerCase() !== resumeSessionId.toLowerCase()
            ? turn.abandon({ result: 'unknown_session' })
            : turn.session(event.thread_id);
        case 'item.started':
        case 'item.completed':
          return readItem(event.item, event.type === 'item.completed');
        case 'error':
          return turn.retrying({ text: event.message });
        case 'turn.failed':
          return turn.finish({ result: 'failed', text: event.error.message });
        case 'turn.completed':
          if (event.usage) {
            const { input_tokens: inputTokens, output_tokens: outputTokens, cached_input_tokens } = event.usage;
            turn.meter.reported = { inputTokens, outputTokens, cachedTokens: cached_input_tokens, costUsd: null };
          }
          return turn.finish({ result: 'done' });
      }
    },
    end() {
      if (!hasOwnSandbox || !turn.sessionId) return;
      for (const call of unreportedDenials(turn.sessionId, environment)) turn.denied(call);
    },
  };
}
