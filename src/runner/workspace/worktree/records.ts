// A worktree is HOME/worktrees/REPOSITORY/BRANCH. What the runner knows of it is kept beside it, out of its agent's reach.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { readOptionalText, realPathOrSame } from '../../files.ts';
import { isLiveClaim, ownClaim } from '../../spool/lock.ts';
import { inTurn } from '../git/repository.ts';
import { isFolder, worktreesFolder } from '../roots.ts';
import { slug } from './branch-name.ts';

const WorktreeRecord = z.object({
  path: z.string(),
  commonDir: z.string(),
  /** Its own part of `commonDir`. */
  gitDir: z.string(),
  branch: z.string(),
  /** The commit that the branch began at. It outlives the worktree, for a follow-up's diff. */
  base: z.string(),
  /** As `Git.paths` spells them. A folder ends with a slash. */
  copied: z.array(z.string()),
  /** No agent has been in one that is `preparing`. A `parked` one is committed, and has let go of its branch. */
  state: z.enum(['preparing', 'working', 'parked']),
  jobId: z.string(),
  usedAt: z.iso.datetime(),
});
export type WorktreeRecord = z.infer<typeof WorktreeRecord>;

const folderName = (readable: string, exact: string): string =>
  `${slug(readable) || 'git'}-${createHash('sha256').update(exact).digest('hex').slice(0, 8)}`;

/** Always the same for a branch, since Gemini resumes a session only in the folder where it began. */
export function worktreePath(home: string, commonDir: string, branch: string): string {
  const name = basename(basename(commonDir) === '.git' ? dirname(commonDir) : commonDir);
  const parent = join(worktreesFolder(home), folderName(name, commonDir));
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  return join(realPathOrSame(parent), folderName(basename(branch), branch));
}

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

/** Takes the worktree for one job or clean-up, until `letGo` or the end of this process. False if another has it. */
export const tryToHold = (commonDir: string, path: string): Promise<boolean> =>
  inTurn(commonDir, async () => {
    if (isHeld(path)) return false;
    writeFileSync(`${path}.holder`, ownClaim());
    return true;
  });

export const letGo = (path: string): void => rmSync(`${path}.holder`, { force: true });
