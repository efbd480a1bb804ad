import { baseHostsIn } from '../../sandbox/cli-needs.ts';
import { sandboxNeeds as ofAddedAgent, usualNeeds } from '../acp/sandbox-needs.ts';
import type { Adapter } from '../adapter.ts';

export const sandboxNeeds: Adapter['sandboxNeeds'] = (request) => {
  const { OPENCODE_CONFIG } = request.environment;
  const usual = usualNeeds('opencode', request.environment);
  const named = OPENCODE_CONFIG ? [OPENCODE_CONFIG] : [];
  return {
    ...usual,
    hosts: [...usual.hosts, ...named.flatMap(baseHostsIn)],
    // At each start it asks for a list of models, and for a package that only plugins need.
    quietHosts: /(^|\.)(opencode\.ai|models\.dev|registry\.npmjs\.org)$/,
    programs: [...(ofAddedAgent(request).programs ?? []), ...named],
  };
};
