import { homedir } from 'node:os';
import { join } from 'node:path';
import { RESTART_SECONDS, STOP_SECONDS, type Supervisor } from './definition.ts';

export const ENABLE_LINGER = 'loginctl enable-linger';

const withoutSpecifiers = (text: string) => text.replaceAll('%', '%%');

/** JSON's escapes are a subset of systemd's. */
const word = (text: string) => JSON.stringify(withoutSpecifiers(text));

/** Only arguments have their variables expanded. */
const argument = (text: string) => word(text.replaceAll('$', () => '$$'));

export const systemd: Supervisor = {
  file: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user/bifrost.service'),

  text: ({ node, program, mode, folder, variables }) => `[Unit]
Description=Bifrost (${mode})
StartLimitIntervalSec=0

[Service]
ExecStart=${word(node)} ${argument(program)} ${mode}
WorkingDirectory=${withoutSpecifiers(folder)}
${Object.entries(variables)
  .map(([name, value]) => `Environment=${word(`${name}=${value}`)}`)
  .join('\n')}
Restart=always
RestartSec=${RESTART_SECONDS}
# Only Bifrost is told to stop: it ends its agents and hands their jobs back, and then stops the plane.
KillMode=mixed
TimeoutStopSec=${STOP_SECONDS}
# An agent that runs out of memory fails its own job and no other.
OOMPolicy=continue

[Install]
WantedBy=default.target
`,

  enable: () => [
    'systemctl --user daemon-reload',
    'systemctl --user enable bifrost',
    'systemctl --user restart bifrost',
  ],

  logs: () => 'journalctl --user --unit bifrost --follow',
};
