import { CAPABILITIES } from '../protocol/capabilities.ts';
import type { RunnerProfile } from '../protocol/runner.ts';
import { VERSION } from '../protocol/version.ts';
import type { Backends } from './agents/find.ts';
import { type Owner, SHELL_IS_OFF } from './owner/owner.ts';

/** What the runner declares about itself. */
export function profileOf(
  { settings, roots, credentialsStamp }: Owner,
  backends: Backends,
  unavailable?: string,
): RunnerProfile {
  const agents = Object.keys(backends.found);
  return {
    version: VERSION,
    capabilities: CAPABILITIES.filter((capability) => capability !== 'sandbox'),
    slots: settings.slots,
    labels: settings.labels,
    permissions: settings.permissions,
    backends: settings.shell ? [...agents, 'shell'] : agents,
    missing: settings.shell ? backends.missing : { ...backends.missing, shell: SHELL_IS_OFF },
    roots,
    repos: settings.repos,
    credentialsStamp,
    sandbox: settings.sandbox,
    unavailable: settings.sandbox === 'always' ? 'It cannot sandbox.' : unavailable,
  };
}
