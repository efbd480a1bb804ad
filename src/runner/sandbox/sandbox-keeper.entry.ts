// Holds the sandbox library and its proxy, for one command at a time. The library keeps one configuration a process.
// Lines on stdin open and close a sandbox in turn. It ends with its input, and so with its runner.
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { isIP } from 'node:net';
import { createInterface } from 'node:readline';
import { setImmediate as pendingEvents } from 'node:timers/promises';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-manager.js';
import { isInside } from '../../protocol/folders.ts';
import type { Closed, Opened, Opening } from './messages.ts';

const MOST_NOTED = 200;
/** Programs try these as a matter of course, and do without. */
const NOT_WORTH_A_WORD = [
  /^\/(dev|proc|sys)\/|\/__pycache__(\/|$)/,
  // Git touches the objects that it finds, and OpenCode marks a repository.
  /\/index\.lock$|\/objects\/(\w\w|pack)\/[\w.-]{38,}$|\.git\/opencode$/,
  // Claude Code's folder for sockets.
  /^\/tmp\/cc-socks/,
];

// A socket's path must be short. In the folder where it works, the library would put placeholders, which git shows.
const folder = realpathSync(mkdtempSync('/tmp/bifrost-sandbox-'));
process.chdir(folder);
Object.assign(process.env, { TMPDIR: folder, HOME: folder });

let opened: Opening | undefined;
const seen = { refusedHosts: new Set<string>(), reachedOnInternet: new Set<string>(), unwritten: new Set<string>() };
const note = (set: Set<string>, item: string) => set.size < MOST_NOTED && set.add(item);

/** On Linux the library goes by the rules that it began with, and so reports every write. */
function mayWrite(path: string): boolean {
  const { allowWrite = [], denyWrite = [] } = opened?.config.filesystem ?? {};
  const [isAllowed, isDenied] = [allowWrite, denyWrite].map((folders) => folders.some((each) => isInside(path, each)));
  return Boolean(isAllowed) && !isDenied;
}

SandboxManager.getSandboxViolationStore().subscribe((violations) => {
  const [, call = '', target = ''] = /deny(?:\(\d+\))? (\S+) (.*)/.exec(violations.at(-1)?.line ?? '') ?? [];
  if (call === 'network-outbound') note(seen.refusedHosts, target.replace(/ \(.*/, ''));
  if (!target.startsWith('/') || call.startsWith('file-read') || mayWrite(target)) return;
  // `mkdir -p` tries each folder on its way.
  const isHarmless =
    NOT_WORTH_A_WORD.some((form) => form.test(target)) || (call.startsWith('mkdir') && existsSync(target));
  if (!isHarmless) note(seen.unwritten, target);
});

/** The library checks what a name resolves to, but trusts an address, and `localhost`. */
async function isOnInternet({ host, port }: { host: string; port?: number }): Promise<boolean> {
  const name = URL.parse(`http://${host}`)?.hostname.replace(/\.+$/, '');
  if (!opened?.reachesInternet || !name || isIP(name) || /^\[|(^|\.)localhost$/.test(name)) return false;
  note(seen.reachedOnInternet, `${name}:${port}`);
  return true;
}

/** Starts the proxy ahead of the next command, with a new password and nothing allowed. */
function begin(after = Promise.resolve()): Promise<void> {
  const nothing = {
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
  };
  const begun = after.then(() => SandboxManager.initialize(nothing, isOnInternet, true));
  // A failure is told to the next command.
  begun.catch(() => {});
  return begun;
}
let ready = begin();

async function open(opening: Opening): Promise<Opened> {
  const { command, config } = opening;
  config.filesystem.allowRead?.push(folder);
  try {
    await ready;
    opened = opening;
    SandboxManager.updateConfig(config);
    return { wrapped: await SandboxManager.wrapWithSandbox(command) };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

async function close(): Promise<Closed> {
  await pendingEvents();
  opened = undefined;
  ready = begin(ready.catch(() => {}).then(SandboxManager.reset));
  const { refusedHosts, reachedOnInternet, unwritten } = seen;
  const closed = {
    refusedHosts: [...refusedHosts],
    reachedOnInternet: [...reachedOnInternet],
    unwritten: [...unwritten],
  };
  for (const set of Object.values(seen)) set.clear();
  return closed;
}

process.stdout.on('error', () => {});
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('SIGTERM', () => process.stdin.destroy());
const lines = createInterface({ input: process.stdin });
process.stdin.on('close', () => lines.close());
for await (const line of lines) {
  const opening: Opening | null = JSON.parse(line);
  process.stdout.write(`${JSON.stringify(await (opening ? open(opening) : close()))}\n`);
}
await ready.catch(() => {}).then(SandboxManager.reset);
process.exit();
