import type { RunnerRow } from '../store/schema/runners.ts';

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
});
