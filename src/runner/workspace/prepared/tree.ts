// A file or folder with all that is in it, as it was at one moment.
import { createHash } from 'node:crypto';
import { constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { errorCode } from '../../errors.ts';

const BLOCK_BYTES = 4096;
/** Asking the disk synchronously is several times as fast, but must not hold up other jobs' output. */
const ENTRIES_AT_A_STRETCH = 250;

/** Only this much of `Stats` is held, since collecting 20,000 whole ones costs as much as reading them. */
interface Facts extends Pick<Stats, 'ino' | 'mode' | 'size' | 'mtimeMs' | 'ctimeMs'> {
  name: string;
}

export interface Tree extends Facts {
  children: Tree[];
  /** Of itself and all below it. */
  entries: number;
  bytes: number;
  /** False if something below it is left out. */
  isWhole: boolean;
}

export const isDirectory = ({ mode }: Facts): boolean => (mode & constants.S_IFMT) === constants.S_IFDIR;

export const isLink = ({ mode }: Facts): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

function childless(name: string, { ino, mode, size, mtimeMs, ctimeMs }: Omit<Facts, 'name'>): Tree {
  const bytes = Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
  return { name, ino, mode, size, mtimeMs, ctimeMs, children: [], entries: 1, bytes, isWhole: true };
}

function adopt(folder: Tree, child: Tree): void {
  folder.children.push(child);
  folder.entries += child.entries;
  folder.bytes += child.bytes;
  folder.isWhole &&= child.isWhole;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Follows no link. It leaves out sockets and pipes too, and is undefined if nothing is left. */
export async function scan(top: string, isLeftOut?: (path: string) => unknown): Promise<Tree | undefined> {
  let seen = 0;
  function look(path: string, name: string): Tree | undefined {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (!stat && name.includes('\uFFFD')) throw new Error(`The name of ${path} is not UTF-8. Rename it.`);
    return !stat || stat.isSocket() || stat.isFIFO() || isLeftOut?.(path) ? undefined : childless(name, stat);
  }
  async function fill(folder: Tree, path: string): Promise<void> {
    for (const name of namesIn(path)) {
      if (++seen % ENTRIES_AT_A_STRETCH === 0) await letOthersRun();
      const child = look(`${path}/${name}`, name);
      if (child && isDirectory(child)) await fill(child, `${path}/${name}`);
      if (child) adopt(folder, child);
      else folder.isWhole = false;
    }
  }
  const tree = look(top, '');
  if (tree && isDirectory(tree)) await fill(tree, top);
  return tree;
}

/** Calls `each` for the tree and all below it, with a path that begins with `top`. */
export function walk(tree: Tree, top: string, each: (entry: Tree, path: string) => void): void {
  each(tree, top);
  for (const child of tree.children) walk(child, `${top}/${child.name}`, each);
}

/** Differs after any change. It rests on the time of change, which no program can set back. */
export function versionOf(tree: Tree): string {
  const [names, numbers]: [string[], number[]] = [[], []];
  walk(tree, '', ({ name, entries, ino, mode, size, ctimeMs }) => {
    names.push(name);
    numbers.push(entries, ino, mode, size, ctimeMs);
  });
  return createHash('sha256').update(names.join('/')).update(Float64Array.from(numbers)).digest('hex');
}

/** How long until a write is sure to change the version. One within the same tick of the disk's clock may not. */
export function unsettledMs(tree: Tree): number {
  let newest = 0;
  walk(tree, '', ({ ctimeMs }) => {
    newest = Math.max(newest, ctimeMs);
  });
  const tickMs = newest % 1000 === 0 ? 2000 : 20;
  return Math.min(tickMs, newest + tickMs - Date.now());
}

const isSame = (a: Tree, b: Tree): boolean =>
  a.mode === b.mode && (isDirectory(a) || (a.size === b.size && a.mtimeMs === b.mtimeMs));

/** What has become of a folder: `added` has the new paths, none inside another, and `tree` only those. */
export function difference(before: Tree, after: Tree): { added: string[]; changed: string[]; tree: Tree } {
  const [added, changed]: [string[], string[]] = [[], []];
  function compare(old: Tree, now: Tree, prefix: string): Tree {
    const unmatched = new Map(old.children.map((child) => [child.name, child]));
    const grown = { ...childless(now.name, now), isWhole: false };
    for (const child of now.children) {
      const [earlier, path] = [unmatched.get(child.name), prefix + child.name];
      unmatched.delete(child.name);
      if (!earlier) added.push(path);
      else if (!isSame(earlier, child)) changed.push(path);
      const part = earlier ? compare(earlier, child, `${path}/`) : child;
      if (!earlier || part.children.length > 0) adopt(grown, part);
    }
    for (const name of unmatched.keys()) changed.push(prefix + name);
    return grown;
  }
  return { tree: compare(before, after, ''), added, changed };
}
