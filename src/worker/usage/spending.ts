import type { Usage } from '../../protocol/job.ts';
import { addUsage } from '../../protocol/usage.ts';
import { spentIn } from '../dispatch/gates.ts';
import type { Turn } from '../engine/cycle.ts';
import type { JobRow, LeaseState } from '../jobs/schema.ts';
import { dayAt } from './days.ts';
import { usageSince } from './store.ts';

/** Counts what a lease has spent, for its job and for the day. */
export function countUsage(turn: Turn, job: JobRow, { backend, model }: LeaseState, usage: Usage): void {
  turn.change(job, { usage: addUsage(job.usage, usage) });
  turn.spent.push({
    day: dayAt(turn.now, turn.memory.settings.timeZone),
    backend,
    model: model ?? '',
    leases: 1,
    unpriced: usage.costUsd === null ? 1 : 0,
    ...usage,
  });
  turn.topics.add('usage');
}

/** Today's spending, this turn's included. It is read only when there is a cap to hold it against. */
export async function spentToday(turn: Turn): Promise<Usage | undefined> {
  const { dayBudget, timeZone } = turn.memory.settings;
  return dayBudget && spentIn([...(await usageSince(turn.db, dayAt(turn.now, timeZone))), ...turn.spent]);
}
