import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import type { Hold } from '../../protocol/runner.ts';
import type { RunnerRow } from './schema.ts';

/** A runner that has declared nothing yet, and so can take anything that asks for no label. */
export const newRunner = (name: string): RunnerRow => ({
  name,
  online: false,
  draining: false,
  lastHeartbeatAt: 0,
  graceUntil: 0,
  spoolId: null,
  profile: {},
  holds: [],
  changesRevision: null,
  awaitedSince: null,
  isQuiet: null,
});

/** Adds a hold in place of any on the same backend and model, keeping whichever ends later. */
export function withHold(holds: Hold[], added: Hold): Hold[] {
  const earlier = holds.find(({ backend, model }) => backend === added.backend && model === added.model);
  const kept = earlier && earlier.kind === added.kind && earlier.until > added.until ? earlier : added;
  return [...holds.filter((hold) => hold !== earlier), { ...kept, since: earlier?.since ?? added.since }];
}

/** A hold that waiting does not lift: somebody must mend a key or a bill. */
export const isLockout = ({ kind }: Hold): boolean => kind === 'auth' || kind === 'billing';

// What a runner's silence leads to, and when.

const MISSED_HEARTBEATS = 3;
/** Longer than a runner waits between two tries to reconnect. */
const MIN_GRACE_MS = 10_000;
const LATE_ALARM_MS = 2000;

export type Consequence = 'offline' | 'movePortable' | 'failBound';

/** `heardAt` is its last sign of life, which may be later than the heartbeat that is stored. */
export function silenceDeadline(
  runner: RunnerRow,
  consequence: Consequence,
  variables: PlaneVariables,
  heardAt = runner.lastHeartbeatAt,
): number {
  const seconds = {
    offline: MISSED_HEARTBEATS * variables.BIFROST_HEARTBEAT_SECONDS,
    movePortable: variables.BIFROST_LEASE_SECONDS,
    failBound: variables.BIFROST_LOST_SECONDS,
  }[consequence];
  const since = Math.max(heardAt, consequence === 'failBound' ? (runner.awaitedSince ?? 0) : 0);
  return Math.max(since + Math.ceil(seconds * 1000), runner.graceUntil);
}

export const graceMs = (variables: PlaneVariables): number =>
  Math.max(MIN_GRACE_MS, Math.ceil(MISSED_HEARTBEATS * variables.BIFROST_HEARTBEAT_SECONDS * 1000));

/**
 * A plane that was up would have met the deadline on time. If it did not, it was the plane that was away, and the
 * silence is not the runner's fault. The end of a grace gets more slack, so that slow alarms cannot renew it for ever.
 */
export const showsOutage = (runner: RunnerRow, deadline: number, now: number, variables: PlaneVariables): boolean =>
  now - deadline > (deadline === runner.graceUntil ? graceMs(variables) : LATE_ALARM_MS);
