import type { SQL } from 'drizzle-orm';
import { type Cycle, perCycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { jobsOf } from './book.ts';
import type { JobRow } from './schema.ts';
import { endedSince } from './store.ts';

/** A job's row can be over a megabyte, so a cycle reads only so many for one purpose. */
export const ROWS_AT_ONCE = 50;

/**
 * A duty for what follows from jobs having ended. That is committed with their endings, and may end further jobs.
 * `isOutstanding` picks the ended jobs that it has yet to act on, so that it can catch up after a fault.
 */
export function onJobsEnded(
  name: string,
  isOutstanding: SQL,
  react: (cycle: Cycle, ended: JobRow[]) => Promise<void>,
): Duty {
  const progress = perCycle(() => ({ seen: 0 }));

  async function perform(cycle: Cycle): Promise<boolean> {
    const ended = jobsOf(cycle).ended.slice(progress(cycle).seen);
    progress(cycle).seen += ended.length;
    if (ended.length > 0) await react(cycle, ended);
    return ended.length > 0;
  }

  async function catchUp(cycle: Cycle, since: number): Promise<boolean> {
    const missed = await endedSince(cycle.db, since, isOutstanding, ROWS_AT_ONCE);
    await react(cycle, missed.map(jobsOf(cycle).adopt));
    return missed.length === ROWS_AT_ONCE;
  }

  return { name, phase: 'consequences', perform, catchUp };
}
