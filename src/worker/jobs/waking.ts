import { jobsOf } from './book.ts';
import { ROWS_AT_ONCE } from './endings.ts';
import { wakeTimer } from './live.ts';
import { dueAndNext } from './store.ts';
import { enqueue } from './transitions.ts';

/** The retry queue: makes pending every limited or scheduled job whose time has come. */
export const wakeJobs = wakeTimer.duty('wake the jobs whose time has come', async (cycle) => {
  const { now } = cycle;
  const { due, nextWakeAt } = await dueAndNext(cycle.db, now, ROWS_AT_ONCE);
  for (const row of due) jobsOf(cycle).adopt(row);
  const woken = jobsOf(cycle).all.filter(({ wakeAt }) => wakeAt !== null && wakeAt <= now);
  const retries = woken.filter(({ status }) => status === 'rate_limited').length;
  for (const job of woken) {
    enqueue(cycle, job, job.status === 'scheduled' ? 'Its time has come.' : 'The wait is over, so it tries again.');
  }
  if (retries > 0) cycle.afterCommit(() => console.log(`[retry] Fired ${retries} retry(s)`));
  jobsOf(cycle).isWaking = due.length === ROWS_AT_ONCE;
  return jobsOf(cycle).isWaking ? now : nextWakeAt;
});
