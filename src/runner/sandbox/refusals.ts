// What a sandbox has refused, as warnings that name the setting. The library reports hosts and writes. A hidden file or
// a service on loopback merely seems not to be there, so those are known by a command that names them, or by its error.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../../protocol/folders.ts';
import { coversHost, splitHost } from '../../protocol/sandbox.ts';
import { cutEnd, shellWord } from '../../protocol/text.ts';
import { foldersUpFrom, realPathOrSame } from '../files.ts';
import type { Closed } from './messages.ts';
import { listeningPorts, planeHosts } from './network.ts';
import { isHidden, isInAny, isWritable, type PathRules, TMP } from './paths.ts';
import type { SandboxPlan } from './plan.ts';
import { isLinux } from './support.ts';

const COMPLAINT =
  /no such file|ENOENT|not exist|nonexistent|not found|cannot find|denied|EACCES|not permitted|read-only|EROFS|refused|failed to connect/i;
const UNWRITABLE = /read-only file system|EROFS/i;
/** As Node and Go say it. The library reports no refused socket. */
const NO_SOCKET = /\b(listen|connect) EPERM\b|\bsocket: operation not permitted/;
const ABOUT_SOCKETS =
  "The sandbox refused a Unix socket. No setting allows one, as that would open the machine's too, such as Docker's. Use a port on 127.0.0.1, and in place of the tsx command: node --import tsx";
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?::| port |\/)(\d{1,5})/g;
const NPM_CLIENTS = ['npm', 'npx', 'pnpm', 'yarn', 'bun'];
const MOST_WORDS = 2000;
const TEXT_CHARS = 20_000;
const NAMED = 5;

export interface Scene {
  plan: SandboxPlan;
  rules: PathRules;
  folder: string;
  ownersHome: string;
  /** The sandbox's own home, and its other folders. */
  home: string;
  own: string[];
  gitFolders: string[];
  /** The ports of this machine's services that it does reach. */
  ports: number[];
  quietHosts?: RegExp;
}

const listed = (items: string[]) =>
  items.slice(0, NAMED).join(', ') + (items.length > NAMED ? ` and ${items.length - NAMED} more` : '');

export class Refusals {
  private readonly words = new Set<string>();
  private readonly unwritableWords = new Set<string>();
  private readonly ports = new Set<number>();
  private wantedSocket = false;

  /** A command that the job runs. */
  asked(text: string, words = this.words): void {
    const start = text.slice(0, TEXT_CHARS);
    for (const [, port] of start.matchAll(LOOPBACK_PORT)) this.ports.add(Number(port));
    for (const word of start.split(/[\s"'`‘’:;,|&<>()=]+/)) if (word && words.size < MOST_WORDS) words.add(word);
  }

  printed(text: string): void {
    this.wantedSocket ||= isLinux && NO_SOCKET.test(text);
    if (this.words.size >= MOST_WORDS || !COMPLAINT.test(text)) return;
    for (const line of text.split('\n').filter((each) => COMPLAINT.test(each))) {
      this.asked(line, UNWRITABLE.test(line) ? this.unwritableWords : this.words);
    }
  }

  /** Whether a command of the job's has wanted a host that its CLI also calls by itself. */
  private wasWanted(host: string): boolean {
    return host === 'registry.npmjs.org' && NPM_CLIENTS.some((name) => this.words.has(name));
  }

  warnings(closed: Closed, scene: Scene): string[] {
    const { rules, ownersHome, home, own, folder } = scene;
    const pathOf = (word: string) => {
      const path = resolve(folder, cutEnd(word, 1000).replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, home));
      // What is missing from the sandbox's home was looked for in the owner's.
      const meant = isInside(path, home) && !existsSync(path) ? ownersHome + path.slice(home.length) : path;
      return realPathOrSame(join(realPathOrSame(dirname(meant)), basename(meant)));
    };
    const leadsSomewhere = (path: string) => [...rules.readable, ...own].some((each) => isInside(each, path));
    const throughLinks = [...this.unwritableWords]
      .filter((word) => isInside(resolve(folder, word), folder))
      .map(pathOf)
      .filter((path) => !isInside(path, folder) && existsSync(path));
    const isInOwnTmp = (path: string) => rules.hidden.includes(TMP) && isInside(path, TMP) && isHidden(path, rules);
    const written = [...new Set([...closed.unwritten, ...throughLinks])];
    const unwritten = written.filter(
      (path) =>
        !isWritable(path, rules) &&
        !isInOwnTmp(path) &&
        !isInAny(path, own) &&
        (isInside(path, folder) || !leadsSomewhere(path)),
    );
    const unread = [...new Set([...this.words].map(pathOf))].filter(
      (path) =>
        path !== TMP && existsSync(path) && isHidden(path, rules) && !leadsSomewhere(path) && !written.includes(path),
    );
    const services = this.ports.size > 0 ? listeningPorts() : [];
    const local = services.filter((port) => this.ports.has(port) && !scene.ports.includes(port));
    const hosts = [...new Set([...closed.refusedHosts, ...local.map((port) => `127.0.0.1:${port}`)])];
    return [
      ...aboutHosts(
        hosts.filter((host) => !scene.quietHosts?.test(splitHost(host).name) || this.wasWanted(splitHost(host).name)),
        scene.plan,
      ),
      ...aboutPaths('read', unread, scene),
      ...aboutPaths('write', unwritten, scene),
      ...(this.wantedSocket ? [ABOUT_SOCKETS] : []),
    ];
  }
}

/** A sentence for each fix, with the items that it is for. */
function byFix(what: string, items: string[], fixOf: (item: string) => string | ((first: string) => string)) {
  const groups = new Map<ReturnType<typeof fixOf>, string[]>();
  for (const item of items) groups.set(fixOf(item), [...(groups.get(fixOf(item)) ?? []), item]);
  return [...groups].map(
    ([fix, group]) => `The sandbox ${what} ${listed(group)}. ${typeof fix === 'string' ? fix : fix(group[0] ?? '')}`,
  );
}

function aboutHosts(hosts: string[], plan: SandboxPlan): string[] {
  const add = (host: string) =>
    `To allow a host, add it to BIFROST_SANDBOX_HOSTS on the runner, as in BIFROST_SANDBOX_HOSTS=${[...plan.ownersHosts, host.replace(/:443$/, '')].join(',')}`;
  return byFix('refused a connection to', hosts, (host) => {
    if (planeHosts(plan).includes(host)) return 'That is the plane, which BIFROST_SANDBOX_HOSTS cannot open.';
    const isAmong = (list: string[]) => list.some((each) => coversHost(each, host));
    if (isAmong(plan.hosts))
      return 'The name leads to an address of this machine, so BIFROST_SANDBOX_HOSTS must list that address too.';
    return isAmong(plan.ownersHosts) ? "BIFROST_SANDBOX_HOSTS allows it, but the job's sandbox.hosts does not." : add;
  });
}

function aboutPaths(access: 'read' | 'write', paths: string[], { plan, rules, folder, gitFolders }: Scene): string[] {
  const flag = `--sandbox-${access}`;
  const add = (path: string) =>
    plan.root
      ? `To allow that, run on the runner's machine: bifrost root add ${shellWord(plan.root)} ${flag} ${shellWord(foldersUpFrom(path).find((each) => existsSync(each)) ?? path)}`
      : `Only a root can open a path, with ${flag}. Give the job a checkout of the repository in place of its URL.`;
  return byFix(`did not let the job ${access}`, paths, (path) => {
    if (isInAny(path, gitFolders)) return `Git's own files are read-only there, and ${flag} cannot open them.`;
    if (isInside(path, folder) && !isInAny(folder, rules.writable))
      return 'Its folder is read-only under the permissions "read". To let it write, give it --permissions edit.';
    if (dirname(path) === TMP && !existsSync(path))
      return `Its temporary folder is $TMPDIR. A folder that a program insists on can be opened with: bifrost root add PATH ${flag} FOLDER`;
    const isBifrosts = path === plan.envFile || (isInside(path, plan.bifrostHome) && !isInside(path, folder));
    return isBifrosts ? `That is among Bifrost's own files, which ${flag} cannot open.` : add;
  });
}
