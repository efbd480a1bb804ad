// What a daemon prints once it is up. It goes to stdout, and the log to stderr.
import { existsSync } from 'node:fs';
import { AGENT_BACKENDS, agentTitle } from '../../protocol/backends.ts';
import { VERSION } from '../../protocol/version.ts';
import type { RunningRunner } from '../../runner/runner.ts';
import { loginFile } from '../connection.ts';
import { withOwnName } from '../invocation.ts';
import { aligned } from '../output/table.ts';
import { jsonText, print } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import type { LocalPlane } from './plane-service.ts';

type Line = [name: string, value: string];

const LOGGED_IN = 'go to the plane that you logged in to. To send them here: bifrost logout';

/** Under systemd, PM2 or launchd, where a sign-in link would end up in a log. */
function isService(): boolean {
  const { JOURNAL_STREAM, pm_id, XPC_SERVICE_NAME = '0' } = process.env;
  return !process.stdout.isTTY && (JOURNAL_STREAM !== undefined || pm_id !== undefined || XPC_SERVICE_NAME !== '0');
}

export const planeLines = ({ url, dashboardUrl, host, isPrivate, tokenSource }: LocalPlane, home: string): Line[] => [
  ['Listening', isPrivate ? url : `${url} (on ${host}: open to the network, without TLS)`],
  [
    'Dashboard',
    withOwnName(
      isService() ? `${url} (to sign in: bifrost open)` : `${dashboardUrl} (single use; for another: bifrost open)`,
    ),
  ],
  ['Commands', existsSync(loginFile(home)) ? withOwnName(LOGGED_IN) : ''],
  ['Data', home],
  ['Admin token', `in ${tokenSource}`],
];

export const runnerLines = ({ name, slots, permissions, shell, sandbox, roots, backends }: RunningRunner): Line[] => [
  ['Runner', `${name}: ${slots} at once, permissions ${permissions}, shell jobs ${shell ? 'on' : 'off'}`],
  ['Sandbox', sandbox],
  ['Folders', roots.map((root) => `${root.path} (${root.name})`).join('\n')],
  ...[...new Set([...AGENT_BACKENDS, ...Object.keys({ ...backends.found, ...backends.missing })])].map(
    (backend): Line => [agentTitle(backend), backends.found[backend] ?? backends.missing[backend] ?? ''],
  ),
];

export function printBanner({ json }: Globals, facts: object, lines: Line[], nextStep?: string): void {
  if (json) print(jsonText({ version: VERSION, ...facts }));
  else print([`Bifrost ${VERSION}`, aligned(lines), ...(nextStep ? [withOwnName(nextStep)] : [])].join('\n\n'));
}
