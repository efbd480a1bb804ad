// What a change keeps of its pull request. The feature `forges` opens it, and follows it there.
import { isSameJson } from '../../protocol/canonical-json.ts';
import type { Cycle } from '../engine/cycle.ts';
import { changesOf } from './book.ts';
import type { ChangeRow, PullState } from './schema.ts';

export const TO_PUSH = { isToPush: true, pushError: null };

export function notePull(cycle: Cycle, change: ChangeRow, fields: Partial<PullState>): void {
  if (!change.pull) return;
  const pull = { ...change.pull, ...fields };
  if (pull.isToPush !== change.pull.isToPush) changesOf(cycle).change(change, { pull });
  else if (!isSameJson(pull, change.pull)) changesOf(cycle).annotate(change, { pull });
}

/** The open changes that it is stacked on get one too, since its own targets their branch. */
export async function wantPullRequest(cycle: Cycle, change: ChangeRow): Promise<void> {
  const book = changesOf(cycle);
  if (change.pull || change.state !== 'open') return;
  book.change(change, { pull: { shown: null, asks: 0, pushed: null, fault: null, ...TO_PUSH } });
  await book.read(change.stackedOn);
  for (const parent of book.parentsOf(change)) await wantPullRequest(cycle, parent);
}
