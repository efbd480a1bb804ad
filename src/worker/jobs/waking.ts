import { ROWS_AT_ONCE } from '../dispatch/queues.ts';
import { dueAndNext } from '../dispatch/store.ts';
import type { Timer } from '../engine/duty.ts';
import { enqueue } from './transitions.ts';

/** The retry queue: makes pending every limited or scheduled job whose time has come. */
export const retryTimer: Timer = {
  name: 'jobs',
  async fire(turn) {
    const { now } = turn;
    const { due, nextWakeAt } = await dueAndNext(turn.db, now, ROWS_AT_ONCE);
    for (const row of due) turn.adopt(row);
    const woken = turn.jobs.filter(({ wakeAt }) => wakeAt !== null && wakeAt <= now);
    const retries = woken.filter(({ status }) => status === 'rate_limited').length;
    for (const job of woken) {
      enqueue(turn, job, job.status === 'scheduled' ? 'Its time has come.' : 'The wait is over, so it tries again.');
    }
    if (retries > 0) turn.afterCommit(() => console.log(`[retry] Fired ${retries} retry(s)`));
    turn.isWaking = due.length === ROWS_AT_ONCE;
    return turn.isWaking ? now : nextWakeAt;
  },
};
