// What a daemon prints once it is up. It goes to stdout, and the log to stderr.
import { AGENT_BACKENDS, AGENT_CLIS } from '../../protocol/backends.ts';
import { VERSION } from '../../protocol/version.ts';
import type { RunningRunner } from '../../runner/runner.ts';
import { withOwnName } from '../invocation.ts';
import type { Globals } from '../program.ts';
import { aligned } from '../table.ts';
import { jsonText, print } from '../terminal.ts';
import type { LocalPlane } from './plane-service.ts';

type Line = [name: string, value: string];

export const planeLines = ({ url, host, isPrivate, tokenSource }: LocalPlane, home: string): Line[] => [
  ['Listening', isPrivate ? url : `${url} (on ${host}: open to the network, without TLS)`],
  ['Data', home],
  ['Admin token', `in ${tokenSource}`],
];

export const runnerLines = ({ name, slots, permissions, shell, roots, backends }: RunningRunner): Line[] => [
  ['Runner', `${name}: ${slots} at once, permissions ${permissions}, shell jobs ${shell ? 'on' : 'off'}`],
  ['Folders', roots.map((root) => `${root.path} (${root.name})`).join('\n')],
  ...AGENT_BACKENDS.map(
    (backend): Line => [AGENT_CLIS[backend].title, backends.found[backend] ?? backends.missing[backend] ?? ''],
  ),
];

export function printBanner({ json }: Globals, facts: object, lines: Line[], nextStep?: string): void {
  if (json) print(jsonText({ version: VERSION, ...facts }));
  else print([`Bifrost ${VERSION}`, aligned(lines), ...(nextStep ? [withOwnName(nextStep)] : [])].join('\n\n'));
}
