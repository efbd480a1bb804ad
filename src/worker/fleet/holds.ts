import type { Backend } from '../../protocol/backends.ts';
import type { Report } from '../../protocol/exchange.ts';
import type { Hold } from '../../protocol/runner.ts';
import { MAX_RESET_MS } from '../dispatch/aftermath.ts';
import type { Turn } from '../engine/cycle.ts';
import type { JobRow } from '../jobs/schema.ts';
import { iso } from '../time.ts';
import { withHold } from './rules.ts';
import type { RunnerRow } from './schema.ts';

/** Rewrites the runner's holds that are `chosen`. An empty list drops one. */
function rewrite(
  turn: Turn,
  runner: RunnerRow | undefined,
  chosen: (hold: Hold) => boolean,
  into: (hold: Hold) => Hold[],
): void {
  if (!runner?.holds.some(chosen)) return;
  turn.changeRunner(runner, { holds: runner.holds.flatMap((hold) => (chosen(hold) ? into(hold) : [hold])) });
}

const runnerOf = (turn: Turn, job: JobRow) => turn.memory.runners.get(job.runnerName ?? '');
const triedBy = (job: JobRow) => (hold: Hold) => hold.trialJobId === job.id;

/** The model has answered this job, so any hold that it was the trial for is over. */
export function passTrial(turn: Turn, job: JobRow): void {
  rewrite(turn, runnerOf(turn, job), triedBy(job), () => []);
  turn.change(job, { strikes: 0 });
}

/** The job stopped without showing whether the backend works, so another may try. */
export function endTrial(turn: Turn, job: JobRow): void {
  rewrite(turn, runnerOf(turn, job), triedBy(job), (hold) => [{ ...hold, trialJobId: null }]);
}

export function allowTrialNow(turn: Turn, runner: RunnerRow | undefined, chosen: (hold: Hold) => boolean): void {
  rewrite(turn, runner, chosen, (hold) => [{ ...hold, until: iso(turn.now), strikes: 0 }]);
}

export function releaseHolds(turn: Turn, runner: RunnerRow, chosen: (hold: Hold) => boolean): void {
  rewrite(turn, runner, chosen, () => []);
}

/** Once an account's quota is down to its owner's share, no further job starts on it until the reset. */
export function keepReserve(
  turn: Turn,
  runner: RunnerRow,
  backend: Backend,
  { used, resetAt }: NonNullable<Report['quota']>,
): void {
  const { reservePercent } = turn.memory.settings;
  const percent = Math.round(used * 100);
  const isHeld = runner.holds.some((hold) => hold.backend === backend && hold.model === null);
  if (!reservePercent || percent < 100 - reservePercent || resetAt <= turn.now || isHeld) return;
  const reason = `${percent}% of the quota is used, and ${reservePercent}% is kept for its owner.`;
  const times = { since: iso(turn.now), until: iso(Math.min(resetAt, turn.now + MAX_RESET_MS)) };
  const hold: Hold = { backend, model: null, kind: 'reserve', reason, ...times, strikes: 0, trialJobId: null };
  turn.changeRunner(runner, { holds: withHold(runner.holds, hold) });
}
