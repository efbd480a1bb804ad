import { z } from 'zod';
import { droppingAsides } from '../../failures/stderr.ts';
import type { Reader } from '../adapter.ts';
import type { AgentTurn } from '../agent-turn.ts';
import { count, fieldsOf, words } from '../event-fields.ts';
import { subjectOf, type ToolCall } from '../tool-use.ts';
import { EDIT_TOOLS, SHELL_TOOL } from './confinement.ts';

const Fault = z.object({ type: words, message: words }).nullish().catch(null);

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: words }),
  z.object({ type: z.literal('message'), role: words, content: words }),
  z.object({ type: z.literal('tool_use'), tool_id: words, tool_name: words, parameters: fieldsOf }),
  z.object({ type: z.literal('tool_result'), tool_id: words, status: words, output: words, error: Fault }),
  z.object({ type: z.literal('error'), message: words }),
  z.object({
    type: z.literal('result'),
    status: words,
    error: Fault,
    stats: z.object({ input_tokens: count, output_tokens: count, cached: count }).nullish(),
  }),
]);

function toolCall(name: string, input: Record<string, unknown>): ToolCall {
  const subject = subjectOf(input);
  if (EDIT_TOOLS.includes(name)) return { name, subject, effect: 'edit' };
  if (name === SHELL_TOOL) return { name, subject, effect: 'command' };
  return { name, subject, effect: name.startsWith('mcp_') ? 'other' : 'read' };
}

/** A tool that the mode forbids is not registered. A tool that the model made up is not a denial. */
const isDenial = ({ type, message }: { type: string; message: string }) =>
  type === 'policy_violation' ||
  (type === 'tool_not_registered' && /^Tool "(write_file|replace|run_shell_command|web_fetch)"/.test(message));

export function noticePolicyFault(line: string, turn: AgentTurn): void {
  if (/Policy file error|Ignoring --admin-policy/.test(line))
    turn.warn(`Gemini CLI left out a permission rule: ${line}`);
}

export function reader(turn: AgentTurn): Reader {
  let lastError = '';
  const isOwn = droppingAsides();
  return {
    event(json: unknown) {
      const event = Event.safeParse(json).data;
      switch (event?.type) {
        case 'init':
          return turn.session(event.session_id);
        case 'message':
          return event.role === 'assistant' ? turn.text(event.content) : undefined;
        case 'tool_use':
          return turn.toolCalled(event.tool_id, toolCall(event.tool_name, event.parameters));
        case 'tool_result': {
          const outcome = event.status === 'success' ? 'ok' : event.error && isDenial(event.error) ? 'denied' : 'error';
          return turn.toolReturned(event.tool_id, event.output || (event.error?.message ?? ''), outcome);
        }
        case 'error':
          lastError = event.message;
          return turn.warn(`Gemini CLI: ${event.message}`);
        case 'result': {
          const { stats, status, error } = event;
          if (stats) {
            const { input_tokens: inputTokens, output_tokens: outputTokens, cached: cachedTokens } = stats;
            turn.meter.reported = { inputTokens, outputTokens, cachedTokens, costUsd: null };
          }
          const text = error?.message || lastError || `its result has the status "${status}"`;
          return turn.finish(status === 'success' ? { result: 'done' } : { result: 'failed', text });
        }
      }
    },
    // Gemini retries with stdout silent.
    stderrLine(line: string) {
      noticePolicyFault(line, turn);
      if (isOwn(line)) turn.retrying({ text: line });
    },
  };
}
