import { capReached } from '../../protocol/budget.ts';
import type { Usage } from '../../protocol/job.ts';
import { addUsage } from '../../protocol/usage.ts';
import { type Cycle, perCycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import type { JobRow, LeaseState } from '../jobs/schema.ts';
import { settingsOf } from '../settings/store.ts';
import { topicsOf } from '../streams/topics.ts';
import { dayAt } from './days.ts';
import { spentIn } from './rules.ts';
import type { LeaseUsage } from './schema.ts';
import { addDailyUsage, usageSince } from './store.ts';

const spending = perCycle(({ db }) => {
  const rows: LeaseUsage[] = [];
  return { rows, writes: () => addDailyUsage(db, rows) };
});

/** Counts what a lease has spent, for its job and for the day. */
export function countUsage(cycle: Cycle, job: JobRow, { backend, model }: LeaseState, usage: Usage): void {
  jobsOf(cycle).change(job, { usage: addUsage(job.usage, usage) });
  spending(cycle).rows.push({
    day: dayAt(cycle.now, settingsOf(cycle).timeZone),
    backend,
    model: model ?? '',
    createdBy: job.createdBy,
    leases: 1,
    ...usage,
    unpriced: usage.costUsd === null || usage.unpriced ? 1 : 0,
  });
  topicsOf(cycle).add('usage');
}

/** The day's cap, in words, if today's spending has reached it. That is read only when there is a cap. */
export async function dayCapOf(cycle: Cycle): Promise<string | undefined> {
  const { dayBudget, timeZone } = settingsOf(cycle);
  if (!dayBudget) return undefined;
  return capReached(
    dayBudget,
    spentIn([...(await usageSince(cycle.db, dayAt(cycle.now, timeZone))), ...spending(cycle).rows]),
  );
}
