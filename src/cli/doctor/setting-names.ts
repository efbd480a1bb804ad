import { AGENT_CLIS } from '../../protocol/backends.ts';
import { PlaneVariables } from '../../protocol/plane-settings.ts';

const OF_CONNECTION = 'HOME URL TOKEN PORT HOST';
const OF_RUNNER =
  'RUNNER_NAME SLOTS LABELS ROOTS PERMISSIONS ALLOW SHELL PASS_ENV KEEP_AWAKE HOOK_SECONDS RUN_IDLE_SECONDS';

/** The variables that Bifrost reads. */
export const SETTING_NAMES = [
  ...`${OF_CONNECTION} ${OF_RUNNER}`.split(' ').map((name) => `BIFROST_${name}`),
  ...Object.keys(PlaneVariables.shape),
  ...Object.values(AGENT_CLIS).map(({ pathVariable }) => pathVariable),
];
