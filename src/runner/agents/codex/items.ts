// An item is one step of a turn. Both of Codex's modes tell of the same ones, in different spellings.
import { parse } from 'shell-quote';
import { z } from 'zod';
import type { AgentTurn } from '../agent-turn.ts';
import { fieldsOf, listOf, words } from '../event-fields.ts';
import { subjectOf, type ToolCall } from '../tool-use.ts';
import type { TurnRequest } from '../turn.ts';
import { ownLevel } from './confinement.ts';
import { SANDBOX_REFUSAL } from './denials.ts';

export const Item = z.object({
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
export type Item = z.infer<typeof Item>;

/** Codex shows a command inside the `bash -lc "…"` that runs it. */
export function unwrapped(command: string): string {
  const [, flag, script, ...more] =
    /^\S*sh -l?c /.test(command) && !command.includes('${') ? parse(command, (name) => `$${name}`) : [];
  return flag && typeof script === 'string' && more.length === 0 ? script : command;
}

export function toolCall(item: Item): ToolCall | undefined {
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

type Outcome = Parameters<AgentTurn['toolReturned']>[2];

export function outcomeOf({ status, aggregated_output }: Item, request: TurnRequest): Outcome {
  const refused = ownLevel(request) !== 'full' && SANDBOX_REFUSAL.test(aggregated_output);
  if (status === 'declined' || (status === 'failed' && refused)) return 'denied';
  return status === 'failed' ? 'error' : 'ok';
}

/** `outcome` is absent while the item is under way. */
export function tellItem(turn: AgentTurn, item: Item, outcome?: Outcome) {
  if (item.type === 'error') return turn.warn(`Codex: ${item.message}`);
  turn.progress();
  if (item.type === 'agent_message' && outcome) return turn.message(item.text);
  const call = toolCall(item);
  if (!call) return;
  turn.toolCalled(item.id, call);
  if (outcome) turn.toolReturned(item.id, item.aggregated_output, outcome);
}
