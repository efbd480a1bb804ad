// What a runner's silence leads to, and when.
import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import type { RunnerRow } from '../store/schema/runners.ts';

const MISSED_HEARTBEATS = 3;
/** Longer than a runner waits between two tries to reconnect. */
const MIN_GRACE_MS = 10_000;
const LATE_ALARM_MS = 2000;

export type Consequence = 'offline' | 'movePortable' | 'failBound';

export function silenceDeadline(runner: RunnerRow, consequence: Consequence, variables: PlaneVariables): number {
  const seconds = {
    offline: MISSED_HEARTBEATS * variables.BIFROST_HEARTBEAT_SECONDS,
    movePortable: variables.BIFROST_LEASE_SECONDS,
    failBound: variables.BIFROST_LOST_SECONDS,
  }[consequence];
  return Math.max(runner.lastHeartbeatAt + Math.ceil(seconds * 1000), runner.graceUntil);
}

export const graceMs = (variables: PlaneVariables): number =>
  Math.max(MIN_GRACE_MS, Math.ceil(MISSED_HEARTBEATS * variables.BIFROST_HEARTBEAT_SECONDS * 1000));

/**
 * A plane that was up would have met the deadline on time. If it did not, it was the plane that was away, and the
 * silence is not the runner's fault. The end of a grace gets more slack, so that slow alarms cannot renew it for ever.
 */
export const showsOutage = (runner: RunnerRow, deadline: number, now: number, variables: PlaneVariables): boolean =>
  now - deadline > (deadline === runner.graceUntil ? graceMs(variables) : LATE_ALARM_MS);
