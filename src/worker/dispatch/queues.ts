import { type Needs, needsOfQueue } from '../../protocol/needs.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { ROWS_AT_ONCE } from '../jobs/endings.ts';
import { liveJobs } from '../jobs/live.ts';
import type { JobRow } from '../jobs/schema.ts';
import { firstInQueues } from './store.ts';

/**
 * Takes every job out of the queues for which `reasonToClear` has a reason. `remove` must move the job out of its
 * queue. Long queues take several cycles. Tells whether it took any.
 */
export async function clearQueues<Reason>(
  cycle: Cycle,
  reasonToClear: (needs: Needs) => Reason | undefined,
  remove: (job: JobRow, reason: Reason) => void,
): Promise<boolean> {
  const { queues } = liveJobs(cycle).waiting;
  const doomed = [...queues.values()].filter(({ needs }) => reasonToClear(needs)).map(({ key }) => key);
  if (doomed.length > 0) {
    const read = doomed.slice(0, ROWS_AT_ONCE);
    const rows = await firstInQueues(cycle.db, read, ROWS_AT_ONCE);
    for (const row of rows) jobsOf(cycle).adopt(row);
    if (rows.length < ROWS_AT_ONCE) for (const key of read) queues.delete(key);
    if (rows.length === ROWS_AT_ONCE || doomed.length > read.length) cycle.goOnAtOnce();
  }
  let hasCleared = false;
  for (const [queue, jobs] of Map.groupBy(jobsOf(cycle).all, (job) => job.queue)) {
    const reason = queue !== null && reasonToClear(needsOfQueue(queue));
    if (reason) for (const job of jobs) remove(job, reason);
    hasCleared ||= Boolean(reason);
  }
  return hasCleared;
}
