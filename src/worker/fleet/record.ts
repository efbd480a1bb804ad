import { BACKENDS } from '../../protocol/backends.ts';
import type { Runner } from '../../protocol/runner.ts';
import { iso } from '../time.ts';
import type { RunnerRow } from './schema.ts';
export function runnerRecord(
  { name, online, draining, lastHeartbeatAt, profile, holds }: RunnerRow,
  activeJobs: number,
): Runner {
  return {
    name,
    online,
    lastHeartbeatAt: iso(lastHeartbeatAt),
    version: profile.version ?? null,
    slots: profile.slots ?? null,
    activeJobs,
    backends: profile.backends ?? [...BACKENDS],
    missing: profile.missing ?? {},
    labels: profile.labels ?? [],
    roots: profile.roots ?? null,
    repos: profile.repos,
    permissions: profile.permissions ?? null,
    capabilities: profile.capabilities ?? null,
    lacks: profile.lacks,
    sandbox: profile.sandbox,
    unavailable: profile.unavailable ?? null,
    draining,
    holds,
  };
}
