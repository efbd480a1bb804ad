import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../agents/turn.ts';
import { errorMessage } from '../../errors.ts';
import { inTurn } from '../git/repository.ts';
import { Checkout } from './checkout.ts';
import { allRecords, isRegistered, letGo, readRecord, tryToHold, type WorktreeRecord, writeRecord } from './records.ts';

/** A follow-up within this time finds its worktree as it was left, and need not wait for setup. */
const KEEP_IDLE_MS = 3 * 24 * 3600 * 1000;

/** Deletes the worktree, whatever is in it. The caller holds it. */
export async function discard(record: WorktreeRecord): Promise<void> {
  // Should this be cut short, what is left must not pass for an agent's deletions.
  writeRecord({ ...record, state: 'preparing' });
  await rm(record.path, { recursive: true, force: true });
  await inTurn(record.commonDir, async () => {
    // Once git has forgotten this worktree, it may have given the same name to another.
    if (isRegistered(record)) await rm(record.gitDir, { recursive: true, force: true });
  });
}

async function workAtRisk(record: WorktreeRecord, environment: Environment): Promise<string | undefined> {
  if (record.state === 'preparing') return undefined;
  if (!isRegistered(record)) return 'its repository no longer knows it';
  const checkout = new Checkout(record, environment);
  const { git } = checkout;
  const tree = await checkout.snapshot();
  if (tree !== (await git.run(['rev-parse', 'HEAD^{tree}']))) return 'it has changes that are not committed';
  const entries = (await git.run(['ls-files', '--stage', '-z'])).split('\0');
  const submodules = entries.flatMap((entry) => /^160000 [^\t]+\t(.+)/s.exec(entry)?.[1] ?? []);
  const hasSubmodule = submodules.some((path) => existsSync(join(record.path, path, '.git')));
  if (checkout.nested.length > 0 || hasSubmodule) return 'it holds another git repository';
  const branch = await git.run(['for-each-ref', '--count=1', '--contains=HEAD', 'refs/heads', 'refs/remotes']);
  return branch ? undefined : 'its last commit is on no branch';
}

/** Removes a worktree whose work is all on a branch. Otherwise it says why the worktree stays. */
export async function cleanUp(
  { path, commonDir }: WorktreeRecord,
  environment: Environment,
): Promise<string | undefined> {
  if (!existsSync(commonDir)) return 'its repository is gone';
  let isOurs = false;
  try {
    isOurs = await tryToHold(commonDir, path);
    if (!isOurs) return 'a job is working in it';
    const record = readRecord(path);
    if (!record || !existsSync(path)) return undefined;
    const risk = await workAtRisk(record, environment);
    // One that stays starts its idle time again, or every job would wait for this check.
    if (risk) writeRecord(record);
    else await discard(record);
    return risk;
  } catch (error) {
    return `it could not be checked or removed (${errorMessage(error)})`;
  } finally {
    if (isOurs) letGo(path);
  }
}

export async function cleanUpIdle(home: string, environment: Environment): Promise<void> {
  const idle = allRecords(home).filter(({ usedAt }) => Date.parse(usedAt) < Date.now() - KEEP_IDLE_MS);
  for (const record of idle) await cleanUp(record, environment);
}
