import type { Hold } from '../../protocol/runner.ts';
import type { Choice } from '../store/schema/jobs.ts';
import type { RunnerRow } from '../store/schema/runners.ts';

export const covers = (hold: Hold, { backend, model }: Choice): boolean =>
  hold.backend === backend && (hold.model === null || hold.model === model);

/** When the last hold on this choice lets a trial through. 0 if there is none. */
export const heldUntil = (runner: RunnerRow, choice: Choice): number =>
  Math.max(0, ...runner.holds.filter((hold) => covers(hold, choice)).map((hold) => Date.parse(hold.until)));

/** The hold that keeps a job from starting now: its time has not come, or another job is its trial. */
export const blockingHold = (runner: RunnerRow, choice: Choice, now: number): Hold | undefined =>
  runner.holds.find((hold) => covers(hold, choice) && (Date.parse(hold.until) > now || hold.trialJobId !== null));

/** Adds a hold in place of any on the same backend and model, keeping whichever ends later. */
export function withHold(holds: Hold[], added: Hold): Hold[] {
  const earlier = holds.find(({ backend, model }) => backend === added.backend && model === added.model);
  const kept = earlier && earlier.kind === added.kind && earlier.until > added.until ? earlier : added;
  return [...holds.filter((hold) => hold !== earlier), { ...kept, since: earlier?.since ?? added.since }];
}

/** A hold that waiting does not lift: somebody must mend a key or a bill. */
export const isLockout = ({ kind }: Hold): boolean => kind === 'auth' || kind === 'billing';
