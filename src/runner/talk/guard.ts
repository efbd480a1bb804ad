// What no person can allow an agent, whichever CLI asks. Of a command, only the paths that it spells out can be known.
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { isInside } from '../../protocol/folders.ts';
import { ofEveryAdapter } from '../agents/adapters.ts';
import type { PermissionRequest } from '../agents/talk.ts';
import type { TurnSettings } from '../attempt/context.ts';
import { leadsTo, realPathOrSame } from '../files.ts';
import type { Owner } from '../owner/owner.ts';
import { scratchRoot, worktreesFolder } from '../workspace/roots.ts';

const LONGEST_PATH = 4096;
const MOST_CDS = 10;
/** The runner's own environment has its token. */
const ENVIRONMENT_OF_A_PROCESS = /^\/proc\/.*\/environ$/;

export class Guard {
  readonly #home: string;

  constructor(
    private readonly owner: Owner,
    private readonly settings: TurnSettings,
  ) {
    this.#home = realPathOrSame(owner.home);
  }

  /** Why nobody may allow the request, for the agent and for the job's warning. */
  objectionTo({ call, paths, detail = '' }: PermissionRequest): string | undefined {
    const { folder, tokenPaths } = this.settings;
    const isFileTool = call.effect === 'read' || call.effect === 'edit';
    const places = paths.flatMap((path) => this.#places(path, folder));
    const named = isFileTool ? [] : this.#placesNamedIn(`${call.subject}\n${detail}`);
    const holdsToken = (place: string) => place !== folder && tokenPaths.some((token) => isInside(token, place));
    const own = [...places, ...named].find((place) => this.#isOwn(place)) ?? (isFileTool && places.find(holdsToken));
    if (own) return `It reaches ${own}, which is the runner's own. Nobody can allow that.`;
    if (call.effect !== 'edit') return undefined;
    const settingsFolders = ofEveryAdapter(({ settingsFolder }) => join(folder, settingsFolder));
    const settings = places.find((place) => settingsFolders.some((other) => isInside(place, other)));
    if (settings) return `It writes ${settings}, which steers an agent's CLI. That takes the permissions "full".`;
    const roots = [folder, ...this.owner.roots.map(({ path }) => path)];
    const outside = places.map((place) => leadsTo(place)).find((place) => !roots.some((root) => isInside(place, root)));
    return outside && `It writes ${outside}, outside this runner's roots. Its owner can add one with: bifrost root add`;
  }

  objectionToCommand(subject: string): string | undefined {
    return this.objectionTo({ kind: 'permission', call: { name: '', subject, effect: 'command' }, paths: [] });
  }

  #isOwn(place: string): boolean {
    const { protectedPaths, tokenPaths, attachmentsFolder } = this.settings;
    const isInAny = (folders: readonly string[]) => folders.some((folder) => isInside(place, folder));
    if (attachmentsFolder && isInAny([attachmentsFolder, realPathOrSame(attachmentsFolder)])) return false;
    if (isInAny(protectedPaths) || isInAny(tokenPaths) || ENVIRONMENT_OF_A_PROCESS.test(place)) return true;
    return isInside(place, this.#home) && !isInAny([scratchRoot(this.#home), worktreesFolder(this.#home)]);
  }

  /** A program may take `link/..` for either of two places. */
  #places(path: string, from: string): string[] {
    const { HOME = homedir() } = this.settings.environment;
    const typed = path.slice(0, LONGEST_PATH).replace(/^~(?=$|\/)/, () => HOME);
    const whole = isAbsolute(typed) ? typed : `${from}/${typed}`;
    const plain = resolve(whole);
    return [plain, ...[...new Set([plain, whole])].map((spelling) => leadsTo(spelling))];
  }

  #placesNamedIn(text: string): string[] {
    const { folder, environment } = this.settings;
    const values: Record<string, string> = { HOME: environment.HOME ?? '~', BIFROST_HOME: this.#home, PWD: folder };
    const line = text.replace(/\$\{?(HOME|BIFROST_HOME|PWD)\b\}?/g, (_, name: string) => values[name] ?? '');
    const bare = line.replace(/['"\\]/g, '');
    const quoted = [...line.matchAll(/'([^']*)'|"([^"]*)"/g)].map(([, single, double]) => single ?? double ?? '');
    const words = new Set([...bare.split(/[\s;&|<>(){}[\]=,:@`]+/), ...quoted]);
    const folders = [folder];
    for (const [, target = '~'] of [...bare.matchAll(/\bcd\b *([^\s;&|)]+)?/g)].slice(0, MOST_CDS))
      folders.push(...this.#places(target, folders.at(-1) ?? folder).slice(-1));
    return [...words].flatMap((word) => folders.flatMap((from) => this.#places(word, from)));
  }
}
