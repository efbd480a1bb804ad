// Stands in for src/runner/agents/run-turn.ts: the one part of Bifrost that the comparison with the queues leaves out.
import type { TurnRequest, TurnResult } from '../../src/runner/agents/turn.ts';
import { now } from '../figures.ts';

export async function runTurn({ prompt }: TurnRequest): Promise<TurnResult> {
  process.send(now() - Number.parseFloat(prompt));
  return { result: 'done', exitCode: 0, lastMessage: '', warnings: [], elapsedMs: 0 };
}
