import { CAPABILITIES } from '../protocol/capabilities.ts';
import type { RunnerProfile } from '../protocol/runner.ts';
import { VERSION } from '../protocol/version.ts';
import type { Backends } from './agents/find.ts';
import { type Owner, SHELL_IS_OFF } from './owner/owner.ts';
import { letsJobsRunCode } from './settings.ts';

const RUNS_ARE_OFF = 'A process file runs outside the sandbox. To allow that, start the runner with BIFROST_SHELL=1.';

/** What the runner declares about itself. */
export function profileOf(
  { settings, roots, credentialsStamp, sandboxSupport: { fault } }: Owner,
  backends: Backends,
  unavailable?: string,
): RunnerProfile {
  const agents = Object.keys(backends.found);
  const runsCode = letsJobsRunCode(settings);
  const lacks: Record<string, string> = {
    ...(fault && { sandbox: fault }),
    ...(runsCode && !settings.shell && { runs: RUNS_ARE_OFF }),
  };
  const cannotConfine = settings.sandbox === 'always' && fault;
  return {
    version: VERSION,
    capabilities: CAPABILITIES.filter((capability) => !lacks[capability]),
    ...(Object.keys(lacks).length > 0 && { lacks }),
    slots: settings.slots,
    labels: settings.labels,
    permissions: settings.permissions,
    backends: runsCode ? [...agents, 'shell'] : agents,
    missing: runsCode ? backends.missing : { ...backends.missing, shell: SHELL_IS_OFF },
    roots,
    repos: settings.repos,
    credentialsStamp,
    sandbox: settings.sandbox,
    unavailable: unavailable ?? (cannotConfine ? `BIFROST_SANDBOX is always. ${cannotConfine}` : undefined),
  };
}
