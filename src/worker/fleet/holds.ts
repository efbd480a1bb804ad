import type { Backend } from '../../protocol/backends.ts';
import type { JobUpdate } from '../../protocol/exchange.ts';
import type { Hold } from '../../protocol/runner.ts';
import { MAX_RESET_MS } from '../dispatch/aftermath.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import type { JobRow } from '../jobs/schema.ts';
import { settingsOf } from '../settings/store.ts';
import { iso } from '../time.ts';
import { fleetOf } from './book.ts';
import { withHold } from './rules.ts';
import type { RunnerRow } from './schema.ts';

/** Rewrites the runner's holds that are `chosen`. An empty list drops one. */
function rewrite(
  cycle: Cycle,
  runner: RunnerRow | undefined,
  chosen: (hold: Hold) => boolean,
  into: (hold: Hold) => Hold[],
): void {
  if (!runner?.holds.some(chosen)) return;
  fleetOf(cycle).change(runner, { holds: runner.holds.flatMap((hold) => (chosen(hold) ? into(hold) : [hold])) });
}

const runnerOf = (cycle: Cycle, job: JobRow) => fleetOf(cycle).named(job.runnerName);
const triedBy = (job: JobRow) => (hold: Hold) => hold.trialJobId === job.id;

/** The model has answered this job, so any hold that it was the trial for is over. */
export function passTrial(cycle: Cycle, job: JobRow): void {
  rewrite(cycle, runnerOf(cycle, job), triedBy(job), () => []);
  jobsOf(cycle).change(job, { strikes: 0 });
}

/** The job stopped without showing whether the backend works, so another may try. */
export function endTrial(cycle: Cycle, job: JobRow): void {
  rewrite(cycle, runnerOf(cycle, job), triedBy(job), (hold) => [{ ...hold, trialJobId: null }]);
}

export function allowTrialNow(cycle: Cycle, runner: RunnerRow | undefined, chosen: (hold: Hold) => boolean): void {
  rewrite(cycle, runner, chosen, (hold) => [{ ...hold, until: iso(cycle.now), strikes: 0 }]);
}

export function releaseHolds(cycle: Cycle, runner: RunnerRow, chosen: (hold: Hold) => boolean): void {
  rewrite(cycle, runner, chosen, () => []);
}

/** Once an account's quota is down to its owner's share, no further job starts on it until the reset. */
export function keepReserve(
  cycle: Cycle,
  runner: RunnerRow,
  backend: Backend,
  { used, resetAt }: NonNullable<JobUpdate['quota']>,
): void {
  const { reservePercent } = settingsOf(cycle);
  const percent = Math.round(used * 100);
  const isHeld = runner.holds.some((hold) => hold.backend === backend && hold.model === null);
  if (!reservePercent || percent < 100 - reservePercent || resetAt <= cycle.now || isHeld) return;
  const reason = `${percent}% of the quota is used, and ${reservePercent}% is kept for its owner.`;
  const times = { since: iso(cycle.now), until: iso(Math.min(resetAt, cycle.now + MAX_RESET_MS)) };
  const hold: Hold = { backend, model: null, kind: 'reserve', reason, ...times, strikes: 0, trialJobId: null };
  fleetOf(cycle).change(runner, { holds: withHold(runner.holds, hold) });
}
