// A file or folder with all that is in it, as it was at one moment.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { errorCode } from '../../errors.ts';

const BLOCK_BYTES = 4096;
/** Asking the disk synchronously is several times as fast, but must not hold up other jobs' output. */
const ENTRIES_AT_A_STRETCH = 1000;

export interface Tree {
  name: string;
  stat: Stats;
  children: Tree[];
  /** Of itself and all below it. */
  entries: number;
  bytes: number;
  /** False if something below it is left out. */
  isWhole: boolean;
}

function treeOf(name: string, stat: Stats, all: (Tree | undefined)[]): Tree {
  const children = all.filter((child) => child !== undefined);
  return {
    name,
    stat,
    children,
    entries: children.reduce((sum, { entries }) => sum + entries, 1),
    bytes: children.reduce((sum, { bytes }) => sum + bytes, Math.ceil(stat.size / BLOCK_BYTES) * BLOCK_BYTES),
    isWhole: all.every((child) => child?.isWhole),
  };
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
  async function visit(path: string, name: string): Promise<Tree | undefined> {
    if (++seen % ENTRIES_AT_A_STRETCH === 0) await letOthersRun();
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (!stat && name.includes('\uFFFD')) throw new Error(`The name of ${path} is not UTF-8. Rename it.`);
    if (!stat || stat.isSocket() || stat.isFIFO() || isLeftOut?.(path)) return undefined;
    const children: (Tree | undefined)[] = [];
    for (const child of stat.isDirectory() ? namesIn(path) : []) children.push(await visit(`${path}/${child}`, child));
    return treeOf(name, stat, children);
  }
  return visit(top, '');
}

/** Calls `each` for the tree and all below it, with a path that begins with `top`. */
export function walk(tree: Tree, top: string, each: (entry: Tree, path: string) => void): void {
  each(tree, top);
  for (const child of tree.children) walk(child, `${top}/${child.name}`, each);
}

/** Differs after any change. It rests on the time of change, which no program can set back. */
export function versionOf(tree: Tree): string {
  const [names, numbers]: [string[], number[]] = [[], []];
  walk(tree, '', ({ name, stat, entries }) => {
    names.push(name);
    numbers.push(entries, stat.ino, stat.mode, stat.size, stat.ctimeMs);
  });
  return createHash('sha256').update(names.join('/')).update(Float64Array.from(numbers)).digest('hex');
}

/** How long until a write is sure to change the version. One within the same tick of the disk's clock may not. */
export function unsettledMs(tree: Tree): number {
  let newest = 0;
  walk(tree, '', ({ stat }) => {
    newest = Math.max(newest, stat.ctimeMs);
  });
  const tickMs = newest % 1000 === 0 ? 2000 : 20;
  return Math.min(tickMs, newest + tickMs - Date.now());
}

const isSame = (a: Stats, b: Stats): boolean =>
  a.mode === b.mode && (a.isDirectory() || (a.size === b.size && a.mtimeMs === b.mtimeMs));

/** What has become of a folder: `added` has the new paths, none inside another, and `tree` only those. */
export function difference(before: Tree, after: Tree): { added: string[]; changed: string[]; tree: Tree } {
  const [added, changed]: [string[], string[]] = [[], []];
  function compare(old: Tree, now: Tree, prefix: string): Tree {
    const unmatched = new Map(old.children.map((child) => [child.name, child]));
    const children = now.children.map((child) => {
      const [earlier, path] = [unmatched.get(child.name), prefix + child.name];
      unmatched.delete(child.name);
      if (!earlier) {
        added.push(path);
        return child;
      }
      if (!isSame(earlier.stat, child.stat)) changed.push(path);
      const inner = compare(earlier, child, `${path}/`);
      return inner.children.length > 0 ? inner : undefined;
    });
    for (const name of unmatched.keys()) changed.push(prefix + name);
    return { ...treeOf(now.name, now.stat, children), isWhole: false };
  }
  return { tree: compare(before, after, ''), added, changed };
}
