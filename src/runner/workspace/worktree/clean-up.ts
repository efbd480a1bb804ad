import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { errorMessage } from '../../errors.ts';
import { removeAll } from '../../files.ts';
import type { GitHost } from '../git/git.ts';
import { named } from '../git/paths.ts';
import { withRepositoryLock } from '../git/repository.ts';
import { Checkout } from './checkout.ts';
import { inspect } from './inspection.ts';
import {
  allRecords,
  cachesOf,
  isRegistered,
  letGo,
  readRecord,
  tryToHold,
  type WorktreeRecord,
  writeRecord,
} from './records.ts';

/** A follow-up within this time finds its worktree as it was left, and need not wait for setup. */
const KEEP_IDLE_MS = 3 * 24 * 3600 * 1000;

/** Deletes the worktree, whatever is in it. The caller holds it. */
export async function removeWorktree(record: WorktreeRecord): Promise<void> {
  // Should this be cut short, what is left must not pass for an agent's deletions.
  writeRecord({ ...record, state: 'preparing' });
  await Promise.all([record.path, cachesOf(record.path)].map(removeAll));
  await withRepositoryLock(record.commonDir, async () => {
    // Once git has forgotten this worktree, it may have given the same name to another.
    if (isRegistered(record)) await rm(record.gitDir, { recursive: true, force: true });
  });
}

async function workAtRisk(record: WorktreeRecord, host: GitHost): Promise<string | undefined> {
  if (record.state === 'preparing') return undefined;
  if (!isRegistered(record)) return 'its repository no longer knows it';
  const checkout = new Checkout(record, host);
  const { tree, unfinished, atRisk } = await inspect(checkout);
  if (unfinished || tree !== (await checkout.git.treeOf('HEAD'))) return 'it has changes that are not committed';
  if (atRisk.length > 0) return `it holds work that git cannot commit, in ${named(atRisk)}`;
  return (await checkout.isHeadKept()) ? undefined : 'its last commit is on no branch';
}

/** Removes a worktree whose work is all on a branch. Otherwise it says why the worktree stays. The caller holds it. */
export async function removeIfSafe(path: string, host: GitHost): Promise<string | undefined> {
  const record = readRecord(path);
  if (!record || !existsSync(path)) return undefined;
  const risk = await workAtRisk(record, host);
  // One that stays starts its idle time again, or every job would wait for this check.
  if (risk) writeRecord(record);
  else await removeWorktree(record);
  return risk;
}

export async function cleanUp({ path, commonDir }: WorktreeRecord, host: GitHost): Promise<string | undefined> {
  if (!existsSync(commonDir)) return 'its repository is gone';
  try {
    if (!(await tryToHold(commonDir, path))) return 'a job is working in it';
    return await removeIfSafe(path, host).finally(() => letGo(path));
  } catch (error) {
    return `it could not be checked or removed (${errorMessage(error)})`;
  }
}

export async function cleanUpIdle(home: string, host: GitHost, signal: AbortSignal): Promise<void> {
  const idle = allRecords(home).filter(({ usedAt }) => Date.parse(usedAt) < Date.now() - KEEP_IDLE_MS);
  for (const record of idle) if (!signal.aborted) await cleanUp(record, host);
}
