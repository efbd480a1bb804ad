import type { Backend } from '../../protocol/backends.ts';
import type { Hold } from '../../protocol/runner.ts';
import { iso } from '../records.ts';
import type { JobRow } from '../store/schema/jobs.ts';
import type { RunnerRow } from '../store/schema/runners.ts';
import type { Turn } from './turn.ts';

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

export function releaseHolds(turn: Turn, runner: RunnerRow, backend: Backend | undefined): void {
  rewrite(
    turn,
    runner,
    (hold) => hold.backend === (backend ?? hold.backend),
    () => [],
  );
}
