import { AGENT_CLIS, permits } from '../../protocol/backends.ts';
import { blockingHold, heldUntil } from '../fleet/rules.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { Choice, JobRow } from '../jobs/schema.ts';
import { type FolderLock, isDrainingFor, lockInTheWay } from './gates.ts';
import { hasBackend, type Needs, REQUIREMENTS, unmetRequirement } from './needs.ts';

export type Place = Pick<JobRow, 'rank' | 'seq'>;

export const byPlace = (a: Place, b: Place): number => a.rank - b.rank || a.seq - b.seq;

/** Started jobs go before all others, then higher priorities. */
export const rankOf = (job: Pick<JobRow, 'priority' | 'startedAt'>): number =>
  (job.startedAt === null ? 10_000_000 : 0) - job.priority;

/**
 * The runners that could ever take the job, online or not. While one that grants the permissions asked for is
 * online, only those count. Otherwise the job runs with less, and the runner puts a warning on it.
 */
export function suitedRunners(needs: Needs, runners: readonly RunnerRow[]): RunnerRow[] {
  const suited = runners.filter((runner) => !unmetRequirement(needs, runner));
  const granting = suited.filter(({ profile }) => permits(profile.permissions ?? 'read', needs.permissions ?? 'read'));
  return granting.some((runner) => runner.online) ? granting : suited;
}

/** When a choice is next free of holds on any online runner: 0 if it is now, Infinity if no runner has its backend. */
export function opensAt(choice: Choice, suited: readonly RunnerRow[]): number {
  const equipped = suited.filter((runner) => hasBackend(runner, choice.backend));
  const online = equipped.filter((runner) => runner.online);
  return Math.min(...(online.length > 0 ? online : equipped).map((runner) => heldUntil(runner, choice)));
}

/** The first choice that is not held, or else the one that opens soonest. A busy backend is waited for, not skipped. */
export function currentChoice({ choices }: Needs, suited: readonly RunnerRow[], now: number): Choice | undefined {
  const wait = (choice: Choice) => Math.max(0, opensAt(choice, suited) - now);
  return choices.filter((choice) => wait(choice) < Infinity).toSorted((a, b) => wait(a) - wait(b))[0];
}

/** Who gets a job now: of the runners that can take it, the one with the most room. */
export function place(
  needs: Needs,
  runners: readonly RunnerRow[],
  roomOn: (runner: RunnerRow) => number,
  locks: ReadonlyMap<string, FolderLock>,
  now: number,
): { runner: RunnerRow; choice: Choice } | undefined {
  const suited = suitedRunners(needs, runners);
  const choice = currentChoice(needs, suited, now);
  if (!choice) return undefined;
  const able = suited.filter(
    (runner) =>
      roomOn(runner) > 0 &&
      hasBackend(runner, choice.backend) &&
      !blockingHold(runner, choice, now) &&
      !isDrainingFor(needs, runner) &&
      !lockInTheWay(needs, runner, locks.values()),
  );
  return able.length > 0 ? { runner: able.reduce((a, b) => (roomOn(b) > roomOn(a) ? b : a)), choice } : undefined;
}

/** The error for a job whose backend no known runner has. Undefined if one has it, or if no runner is known yet. */
export function missingBackend(needs: Needs, runners: readonly RunnerRow[]): string | undefined {
  const named = runners.filter((runner) => REQUIREMENTS.name(needs, runner));
  const [runner] = named;
  const backend = needs.choices[0]?.backend;
  if (!runner || !backend || named.some((other) => REQUIREMENTS.backend(needs, other))) return undefined;
  const usualFix =
    backend === 'shell'
      ? 'Start the runner with BIFROST_SHELL=1.'
      : `Set ${AGENT_CLIS[backend].pathVariable}, or run: npm install -g ${AGENT_CLIS[backend].npmPackage}`;
  return `No runner for this job has the ${backend} backend. On ${runner.name}: ${runner.profile.missing?.[backend] ?? usualFix}`;
}
