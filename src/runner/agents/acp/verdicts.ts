// What the end of a prompt means, and what it used.
import type { StopReason } from '@agentclientprotocol/sdk/unstable';
import { z } from 'zod';
import type { AgentTurn, Verdict } from '../agent-turn.ts';
import { count } from '../event-fields.ts';
import type { Tokens } from '../usage-meter.ts';
import { AUTH_REQUIRED } from './connection.ts';
import type { Dialect } from './dialect.ts';

const STOPS: Record<Exclude<StopReason, 'end_turn'>, string> = {
  max_tokens: 'it stopped at its limit of tokens.',
  max_turn_requests: 'it stopped at its own limit of steps in one turn.',
  refusal: 'its model refused to go on.',
  cancelled: 'it cancelled the turn by itself.',
};

export function verdictOn(stopReason: StopReason | undefined, dialect: Dialect): Verdict {
  if (stopReason === 'end_turn') return { result: 'done' };
  const text = (stopReason && STOPS[stopReason]) ?? `it stopped for the reason ${JSON.stringify(stopReason)}.`;
  return {
    result: 'failed',
    text,
    ...(stopReason === 'max_tokens' && dialect.stopsAtFullContext && { kind: 'context' }),
  };
}

/** Some agents pass on their provider's HTTP status as the code, and 500 where they have none. */
export function failureOf(error: { code: number; message: string; data?: unknown }, turn: AgentTurn) {
  const { code, message, data } = error;
  const text = data == null ? message : `${message}\n${typeof data === 'string' ? data : JSON.stringify(data)}`;
  const byCode = code === AUTH_REQUIRED ? 'auth' : code === 500 ? undefined : turn.kindOf(`status ${code}`);
  return { result: 'failed', text, kind: turn.kindOf(text) ?? byCode } satisfies Verdict;
}

const PromptUsage = z.object({
  inputTokens: count,
  outputTokens: count,
  thoughtTokens: count,
  cachedReadTokens: count,
  totalTokens: count,
});

/** Agents differ on whether their input includes what was cached, but their total does. */
export function tokensIn(usage: unknown): Tokens | undefined {
  const told = PromptUsage.safeParse(usage).data;
  if (!told) return undefined;
  const outputTokens = told.outputTokens + told.thoughtTokens;
  const inputTokens = Math.max(told.inputTokens, told.totalTokens - outputTokens);
  return { inputTokens, outputTokens, cachedTokens: told.cachedReadTokens };
}
