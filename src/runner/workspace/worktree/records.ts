// A worktree is HOME/worktrees/REPOSITORY/BRANCH. What the runner knows of it is kept beside it, out of its agent's reach.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { slug } from '../../../protocol/branch-name.ts';
import { readOptionalText, realPathOrSame } from '../../files.ts';
import { isLiveClaim, ownClaim } from '../../spool/lock.ts';
import { withRepositoryLock } from '../git/repository.ts';
import { isFolder, worktreesFolder } from '../roots.ts';

const HOLD_POLL_MS = 250;

const WorktreeRecord = z.object({
  path: z.string(),
  commonDir: z.string(),
  /** Its own part of `commonDir`. */
  gitDir: z.string(),
  branch: z.string(),
  /** The commit that the branch began at. It outlives the worktree, for a follow-up's diff. */
  base: z.string(),
  /** The branch was not there before, so it is the runner's to clear away. */
  madeBranch: z.boolean().optional(),
  /** The branch that it began from. */
  target: z.string().optional(),
  /** The last commit that the runner made or started from. What lies beyond it has not been inspected. */
  commit: z.string().optional(),
  /** The links and repositories that `commit` left out. */
  leftOut: z.array(z.string()).optional(),
  /** A check is under way, so all else that differs from `commit` is its doing. */
  isChecking: z.boolean().optional(),
  /** Set while a change is being mended: the commit to go back to. */
  beforeMending: z.string().optional(),
  /** What is never committed, as `Git.fields` spells it. A folder ends with a slash. */
  copied: z.array(z.string()),
  trustedFilters: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** The filters that its files were checked out through. */
  filtersRun: z.array(z.string()).optional(),
  /** No agent has been in one that is `preparing`. A `parked` one is committed, and has let go of its branch. */
  state: z.enum(['preparing', 'working', 'parked']),
  jobId: z.string(),
  usedAt: z.iso.datetime(),
});
export type WorktreeRecord = z.infer<typeof WorktreeRecord>;

export const folderName = (readable: string, exact: string): string =>
  `${slug(readable) || 'git'}-${createHash('sha256').update(exact).digest('hex').slice(0, 8)}`;

/** Holds a repository's worktrees. */
export function repositoryFolder(home: string, commonDir: string): string {
  const name = basename(basename(commonDir) === '.git' ? dirname(commonDir) : commonDir);
  const parent = join(worktreesFolder(home), folderName(name, commonDir));
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  return realPathOrSame(parent);
}

/** Always the same for a branch, since some CLIs resume a session only in the folder where it began. */
export const worktreePath = (home: string, commonDir: string, branch: string): string =>
  join(repositoryFolder(home, commonDir), folderName(basename(branch), branch));

/** The package caches of a worktree's sandboxes. They go with it, so no other job gets what they hold. */
export const cachesOf = (path: string): string => `${path}.caches`;

export function readRecord(path: string): WorktreeRecord | undefined {
  try {
    return WorktreeRecord.parse(JSON.parse(readOptionalText(`${path}.json`) ?? ''));
  } catch {
    return undefined;
  }
}

export function writeRecord(record: Omit<WorktreeRecord, 'usedAt'>): WorktreeRecord {
  const stamped = { ...record, usedAt: new Date().toISOString() };
  writeFileAtomic.sync(`${record.path}.json`, JSON.stringify(stamped));
  return stamped;
}

/** Of the worktrees that are on disk. */
export function allRecords(home: string): WorktreeRecord[] {
  const foldersIn = (parent: string) => (isFolder(parent) ? readdirSync(parent).map((name) => join(parent, name)) : []);
  return foldersIn(worktreesFolder(home))
    .flatMap(foldersIn)
    .filter(isFolder)
    .flatMap((path) => readRecord(path) ?? []);
}

/** Whether the repository still counts the worktree as one of its own. */
export const isRegistered = ({ path, gitDir }: WorktreeRecord): boolean =>
  resolve(gitDir, readOptionalText(join(gitDir, 'gitdir'))?.trim() ?? '') === join(path, '.git');

export const isHeld = (path: string): boolean => isLiveClaim(readOptionalText(`${path}.holder`) ?? '');

/** Takes a worktree for one job or clean-up, until `letGo` or the end of this process. False if another has it. */
export const tryToHold = (commonDir: string, path: string): Promise<boolean> =>
  withRepositoryLock(commonDir, async () => {
    if (isHeld(path)) return false;
    writeFileSync(`${path}.holder`, ownClaim());
    return true;
  });

/** Resolves once the path is ours. `onWait` is called once, if that takes time. */
export async function hold(commonDir: string, path: string, signal: AbortSignal, onWait?: () => void): Promise<void> {
  if (await tryToHold(commonDir, path)) return;
  onWait?.();
  do await sleep(HOLD_POLL_MS, undefined, { signal });
  while (!(await tryToHold(commonDir, path)));
}

export const letGo = (path: string): void => rmSync(`${path}.holder`, { force: true });
