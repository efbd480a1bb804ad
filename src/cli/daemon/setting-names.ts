import { AGENT_CLIS } from '../../protocol/backends.ts';
import { PlaneVariables } from '../../protocol/plane-settings.ts';
import { RUNNER_VARIABLES } from '../../runner/settings.ts';

/** The variables that Bifrost reads. */
export const SETTING_NAMES = [
  ...['BIFROST_HOME', 'BIFROST_URL', 'BIFROST_TOKEN', 'BIFROST_PORT', 'BIFROST_HOST'],
  ...RUNNER_VARIABLES,
  ...Object.keys(PlaneVariables.shape),
  ...Object.values(AGENT_CLIS).map(({ pathVariable }) => pathVariable),
];
