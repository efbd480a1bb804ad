// What has been prepared for later jobs, as it lies on disk. Each item is a folder that appears and goes by one rename,
// so however a runner ends, none is ever half there, and no two jobs get the same.
import { randomUUID } from 'node:crypto';
import { readdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { errorCode } from '../../errors.ts';
import { readOptionalText, removeAll } from '../../files.ts';
import { isLiveClaim, ownClaim } from '../../spool/lock.ts';
import { isFolder, preparedFolder } from '../roots.ts';

/** Begins the name of a folder that one process is filling or emptying. Its claim follows. */
const CLAIMED = 'claimed~';

export const About = z.object({
  /** A spare is moved into one job's worktree. An original is a setup's result, and is only ever copied. */
  role: z.enum(['spare', 'original']),
  /** The folder that was copied, or that the setup is for. */
  source: z.string(),
  setup: z.string().optional(),
  /** A hash of all that its files depend on. */
  version: z.string(),
  /** What the setup added to the worktree. */
  paths: z.array(z.string()).optional(),
  bytes: z.number(),
  madeAt: z.iso.datetime(),
  /** The system's start. Files are not flushed to the disk, so those of an earlier one may be incomplete. */
  boot: z.string(),
});
export type About = z.infer<typeof About>;

export interface Item extends About {
  path: string;
  isReady: boolean;
}

export const aboutFile = (folder: string): string => join(folder, 'about.json');

export const filesIn = (folder: string): string => join(folder, 'files');

export const claimedPath = (store: string): string => join(store, `${CLAIMED}${ownClaim()}~${randomUUID()}`);

const claimOn = (path: string): string | undefined =>
  basename(path).startsWith(CLAIMED)
    ? basename(path).slice(CLAIMED.length, basename(path).lastIndexOf('~'))
    : undefined;

function foldersOf(home: string): string[] {
  const store = preparedFolder(home);
  return isFolder(store) ? readdirSync(store).map((name) => join(store, name)) : [];
}

function itemAt(path: string): Item | undefined {
  const claim = claimOn(path);
  if (claim !== undefined && !isLiveClaim(claim)) return undefined;
  try {
    const about = About.parse(JSON.parse(readOptionalText(aboutFile(path)) ?? ''));
    return { ...about, path, isReady: claim === undefined };
  } catch {
    return undefined;
  }
}

/** The oldest first, with those that are being made or removed. */
export const allItems = (home: string): Item[] =>
  foldersOf(home)
    .flatMap((path) => itemAt(path) ?? [])
    .sort((a, b) => a.madeAt.localeCompare(b.madeAt));

/** Takes a folder out of everyone else's reach, and gives its new path. Undefined if another was first. */
export function claim(path: string): string | undefined {
  const own = claimedPath(dirname(path));
  try {
    renameSync(path, own);
    return own;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export async function removeItem({ path }: Pick<Item, 'path'>): Promise<void> {
  const own = claim(path);
  if (own) await removeAll(own);
}

/** Removes the ready items that are `unwanted`, and whatever a killed runner has left. Gives those items. */
export async function removeItems(home: string, unwanted: (item: Item) => boolean): Promise<Item[]> {
  const isDebris = (path: string) => !itemAt(path) && !isLiveClaim(claimOn(path) ?? '');
  const items = allItems(home).filter((item) => item.isReady && unwanted(item));
  const paths = [...foldersOf(home).filter(isDebris), ...items.map(({ path }) => path)];
  await Promise.all(paths.map((path) => removeItem({ path })));
  return items;
}
