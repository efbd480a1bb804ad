import type { Turn } from '../engine/cycle.ts';
import type { JobRow } from '../jobs/schema.ts';
import { type Needs, needsOfQueue } from './needs.ts';
import { firstInQueues } from './store.ts';

/** A job's row can be over a megabyte, so a turn reads only so many for one purpose. */
export const ROWS_AT_ONCE = 50;

/**
 * Takes every job out of the queues for which `reasonToClear` has a reason. `remove` must move the job out of its
 * queue. Long queues take several turns.
 */
export async function clearQueues<Reason>(
  turn: Turn,
  reasonToClear: (needs: Needs) => Reason | undefined,
  remove: (job: JobRow, reason: Reason) => void,
): Promise<void> {
  const { queues } = turn.memory;
  const doomed = [...queues.values()].filter(({ needs }) => reasonToClear(needs)).map(({ key }) => key);
  if (doomed.length > 0) {
    const read = doomed.slice(0, ROWS_AT_ONCE);
    const rows = await firstInQueues(turn.db, read, ROWS_AT_ONCE);
    for (const row of rows) turn.adopt(row);
    if (rows.length < ROWS_AT_ONCE) for (const key of read) queues.delete(key);
    if (rows.length === ROWS_AT_ONCE || doomed.length > read.length) turn.unfinished = true;
  }
  for (const [queue, jobs] of Map.groupBy(turn.jobs, (job) => job.queue)) {
    const reason = queue !== null && reasonToClear(needsOfQueue(queue));
    if (reason) for (const job of jobs) remove(job, reason);
  }
}
