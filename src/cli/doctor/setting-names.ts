import { AGENT_CLIS } from '../../protocol/backends.ts';
import { PlaneVariables } from '../../protocol/plane-settings.ts';

const OWN = 'HOME URL TOKEN PORT HOST RUNNER_NAME SLOTS LABELS ROOTS PERMISSIONS ALLOW SHELL PASS_ENV KEEP_AWAKE';

/** The variables that Bifrost reads. */
export const SETTING_NAMES = [
  ...OWN.split(' ').map((name) => `BIFROST_${name}`),
  ...Object.keys(PlaneVariables.shape),
  ...Object.values(AGENT_CLIS).map(({ pathVariable }) => pathVariable),
];
