// Gets a job its worktree: the one that it had, or a new one, prepared.
import { existsSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Input } from '../../../protocol/exchange.ts';
import { quoted } from '../../../protocol/fields.ts';
import { shortId } from '../../../protocol/text.ts';
import { Refusal } from '../../refusal.ts';
import { Git } from '../git/git.ts';
import { fetchBranch } from '../git/remote.ts';
import { checkedOutAt, inTurn, type Repository } from '../git/repository.ts';
import { ignoredKeys } from '../git/variables.ts';
import { Checkout } from './checkout.ts';
import { discard } from './clean-up.ts';
import { type Copying, copyInto } from './copy.ts';
import {
  isRegistered,
  letGo,
  readRecord,
  tryToHold,
  type WorktreeRecord,
  worktreePath,
  writeRecord,
} from './records.ts';
import { baseCommit, type Inherited, inheritedCommits, mergeAll } from './starting-point.ts';

const HOLD_POLL_MS = 250;

interface WorktreeOrder {
  home: string;
  repository: Repository;
  jobId: string;
  branch: string;
  /** The job, or one that it follows up, has worked on the branch before. */
  isReturning: boolean;
  base?: string;
  push?: boolean;
  inputs: Input[];
  copying: Copying;
  /** Runs in a new worktree, once it has its files. */
  setUp(path: string): Promise<void>;
  signal: AbortSignal;
  warn(warning: string): void;
}

const inUse = (branch: string, by: string, fix: string) =>
  new Refusal('setup', `The branch ${branch} is in use: ${by}. ${fix}, or give this job another worktree.branch.`);

/** A follow-up waits for the branch, since the job before it may still be stopping. */
async function takeHold({ repository, branch, isReturning, signal }: WorktreeOrder, path: string): Promise<void> {
  while (!(await tryToHold(repository.commonDir, path))) {
    const other = readRecord(path)?.jobId;
    if (!isReturning)
      throw inUse(branch, `${other ? `job ${shortId(other)}` : 'a job'} is working on it`, 'Retry once that has ended');
    await sleep(HOLD_POLL_MS, undefined, { signal });
  }
}

async function existingTip({ repository, branch, isReturning, push, signal, warn }: WorktreeOrder) {
  const local = await repository.git.commitOf(`refs/heads/${branch}`);
  if (local) return local;
  const fetched =
    isReturning && push ? await fetchBranch(repository, branch, signal).catch(() => undefined) : undefined;
  const tip = fetched ?? (await repository.git.commitOf(`refs/remotes/origin/${branch}`));
  if (!tip && isReturning) warn(`The branch ${branch} was not in ${repository.top}, so it began again from its base.`);
  return tip;
}

/** An empty worktree, in place of whatever is left of an earlier one. */
async function create(order: WorktreeOrder, path: string, base: string): Promise<WorktreeRecord> {
  const { repository, branch, jobId } = order;
  const { commonDir, git } = repository;
  const earlier = readRecord(path);
  if (earlier?.state === 'preparing') await discard(earlier);
  if (existsSync(path)) {
    const aside = `${path}.old-${Date.now()}`;
    renameSync(path, aside);
    order.warn(`The repository no longer knew the job's worktree, so it got a new one. The old files are in ${aside}.`);
  }
  return inTurn(commonDir, async () => {
    // Twice forced, it takes the place of a worktree that was deleted by hand or never finished.
    await git.run(['worktree', 'add', '--force', '--force', '--detach', '--no-checkout', path, base]);
    const gitDir = await new Git(path, git.environment).run(['rev-parse', '--absolute-git-dir']);
    return writeRecord({ path, commonDir, gitDir, branch, base, copied: [], state: 'preparing', jobId });
  });
}

/** The files of `start` and the inherited branches, on the job's branch. Gives the commit that this makes. */
async function checkOut(checkout: Checkout, start: string, order: WorktreeOrder, inherited: Inherited[]) {
  const { git, record } = checkout;
  if (record.state === 'preparing') await git.run(['read-tree', '--reset', '-u', start], { signal: order.signal });
  else {
    await git.ask(['update-index', '-q', '--ignore-submodules', '--refresh']);
    await git.run(['read-tree', '-m', '-u', 'HEAD', start]);
  }
  await checkout.detach(start);
  await mergeAll(checkout, inherited);
  return git.run(['rev-parse', 'HEAD']);
}

async function prepare(checkout: Checkout, order: WorktreeOrder): Promise<void> {
  const filters = ignoredKeys(await checkout.git.config()).filter((key) => /^filter\..*\.(clean|process)$/s.test(key));
  if (filters.length > 0) {
    order.warn(
      `The runner takes ${filters.join(', ')} only from your global git config. If it is not there, files were checked out and committed without that filter.`,
    );
  }
  const copied = await copyInto(checkout, order.repository.top, order.copying);
  checkout.record = { ...checkout.record, copied };
  await order.setUp(checkout.record.path);
}

async function enter(order: WorktreeOrder, path: string): Promise<Checkout> {
  const { repository, branch, jobId, signal } = order;
  const { git } = repository;
  const ref = `refs/heads/${branch}`;
  const user = await inTurn(repository.commonDir, () => checkedOutAt(repository, branch, path));
  if (user) throw inUse(branch, `it is checked out in ${user}`, 'Switch to another branch there');
  const earlier = readRecord(path);
  const kept = earlier && earlier.state !== 'preparing' && existsSync(path) && isRegistered(earlier) && earlier;
  // The runner died under it, so its files are newer than the branch.
  if (kept && kept.state === 'working') return new Checkout(writeRecord({ ...kept, jobId }), git.environment);
  signal.throwIfAborted();

  const tip = await existingTip(order);
  const inherited = tip && order.isReturning ? [] : await inheritedCommits(repository, order.inputs, signal);
  const start = tip ?? (order.base ? undefined : inherited[0]?.commit) ?? (await baseCommit(repository, order.base));
  // The diff of a branch that goes on is against where it began.
  const origin =
    tip && (earlier?.base ?? (order.base || order.isReturning ? await baseCommit(repository, order.base) : undefined));
  const forkPoint = origin && (await git.ask(['merge-base', origin, start]));
  const checkout = new Checkout(kept || (await create(order, path, forkPoint || start)), git.environment);
  let created: string | undefined;
  try {
    const head = await checkOut(checkout, start, order, inherited);
    checkout.record = writeRecord({ ...checkout.record, base: forkPoint || head, jobId });
    const local = await git.commitOf(ref);
    await git.run(['update-ref', '--no-deref', '-m', 'bifrost', ref, head, local ? start : '']);
    if (!local) created = head;
    await checkout.git.run(['symbolic-ref', 'HEAD', ref]);
    if (!kept) await prepare(checkout, order);
    checkout.record = writeRecord({ ...checkout.record, state: 'working' });
    return checkout;
  } catch (error) {
    if (!kept) await discard(checkout.record);
    if (created) await git.ask(['update-ref', '-d', ref, created]);
    throw error;
  }
}

/** The caller holds the worktree from then on, and calls `letGo`. A new one that cannot be prepared leaves nothing. */
export async function openWorktree(order: WorktreeOrder): Promise<Checkout> {
  const { home, repository, branch } = order;
  if ((await repository.git.ask(['check-ref-format', '--branch', branch])) !== branch) {
    throw new Refusal(
      'setup',
      `Git does not take ${quoted(branch)} as the name of a branch. Give another worktree.branch.`,
    );
  }
  const path = worktreePath(home, repository.commonDir, branch);
  await takeHold(order, path);
  try {
    return await enter(order, path);
  } catch (error) {
    letGo(path);
    throw error;
  }
}
