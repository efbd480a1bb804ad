import { dueAndNext } from '../store/queues.ts';
import { ROWS_AT_ONCE } from './queues.ts';
import { enqueue } from './transitions.ts';
import type { Turn } from './turn.ts';

/** The retry queue: makes pending every limited or scheduled job whose time has come. */
export async function wakeDueJobs(turn: Turn): Promise<void> {
  const { memory, now } = turn;
  if (memory.nextWakeAt === null || memory.nextWakeAt > now) return;
  const { due, nextWakeAt } = await dueAndNext(turn.db, now, ROWS_AT_ONCE);
  for (const row of due) turn.adopt(row);
  const hasMore = due.length === ROWS_AT_ONCE;
  memory.nextWakeAt = hasMore ? now : nextWakeAt;
  if (hasMore) turn.unfinished = true;

  let retries = 0;
  for (const job of turn.jobs) {
    if (job.wakeAt === null || job.wakeAt > now) memory.wakeBy(job.wakeAt);
    else if (job.status === 'scheduled') enqueue(turn, job, 'Its time has come.');
    else {
      enqueue(turn, job, 'The wait is over, so it tries again.');
      retries += 1;
    }
  }
  if (retries > 0) turn.afterCommit(() => console.log(`[retry] Fired ${retries} retry(s)`));
}
