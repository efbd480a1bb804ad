// Gets a job its worktree: the one that it had, or a new one, prepared.
import { existsSync } from 'node:fs';
import type { Input } from '../../../protocol/exchange.ts';
import { quoted } from '../../../protocol/fields.ts';
import { shortId } from '../../../protocol/text.ts';
import { Refusal } from '../../refusal.ts';
import { applyFilters, filtersOf } from '../git/filters.ts';
import { marks } from '../git/marks.ts';
import { named } from '../git/paths.ts';
import { fetchBranch, fetchedCommit } from '../git/remote.ts';
import { patiently } from '../git/remote-faults.ts';
import { checkedOutAt, operationIn, withRepositoryLock } from '../git/repository.ts';
import type { Checkout } from './checkout.ts';
import { removeWorktree } from './clean-up.ts';
import { undoCheck } from './commit.ts';
import { type Source, scanSources } from './copy.ts';
import { createWorktree, type Preparation, prepare, withFilters } from './create.ts';
import { undoMending } from './mending.ts';
import { hold, isRegistered, letGo, readRecord, tryToHold, type WorktreeRecord, worktreePath } from './records.ts';
import { checkOutFiles } from './room.ts';
import { catchUp } from './shared-branch.ts';
import { baseCommit, freshBase, inheritedCommits, mergeAll, newTarget } from './starting-point.ts';
import { fillSubmodules } from './submodules.ts';

interface WorktreeOrder extends Preparation {
  jobId: string;
  branch: string;
  /** The job, or one that it follows up, has worked on the branch before. */
  isReturning: boolean;
  base?: string;
  push?: boolean;
  /** The branch is a pull request's. */
  isShared?: boolean;
  fetch?: boolean;
  inputs: Input[];
}

const inUse = (branch: string, by: string, fix: string) =>
  new Refusal('setup', `The branch ${branch} is in use: ${by}. ${fix}, or give this job another worktree.branch.`);

/** A follow-up waits for the branch, since the job before it may still be stopping. */
async function takeHold({ repository, branch, isReturning, signal }: WorktreeOrder, path: string): Promise<void> {
  if (isReturning) return hold(repository.commonDir, path, signal);
  if (await tryToHold(repository.commonDir, path)) return;
  const other = readRecord(path)?.jobId;
  throw inUse(branch, `${other ? `job ${shortId(other)}` : 'a job'} is working on it`, 'Retry once that has ended');
}

/** Whether the branch is gone because its change has landed. A discarded one is not begun again. */
async function hasLanded({ repository: { git }, branch }: WorktreeOrder): Promise<boolean> {
  const discarded = (await marks(git, 'discarded')).find((mark) => mark.branch === branch);
  if (!discarded) return (await marks(git, 'landed')).some((mark) => mark.branch === branch);
  throw new Refusal(
    'setup',
    `The change on ${branch} is discarded. Bring it back first: bifrost restore ${shortId(discarded.changeId)}`,
  );
}

async function remoteTip({ repository, branch, isReturning, push, signal, warn }: WorktreeOrder) {
  const fetched =
    isReturning && push ? await fetchBranch(repository, branch, signal).catch(() => undefined) : undefined;
  const tip = fetched ?? (await fetchedCommit(repository.git, branch));
  if (!tip && isReturning) warn(`The branch ${branch} was not in ${repository.top}, so it began again from its base.`);
  return tip;
}

/** The worktree as it was left, less any check or mending that was cut short. */
async function reopen(record: WorktreeRecord, order: WorktreeOrder): Promise<Checkout> {
  const checkout = withFilters({ ...record, jobId: order.jobId }, order);
  checkout.repair();
  if (record.isChecking) await undoCheck(checkout);
  await undoMending(checkout);
  const { run } = await filtersOf(checkout.git);
  await applyFilters(
    checkout.git,
    run.filter((name) => !record.filtersRun?.includes(name)),
  );
  checkout.save({ filtersRun: run });
  return checkout;
}

/** Brings a parked worktree to `start`. What a person has changed or committed in it stays. */
async function moveTo(checkout: Checkout, start: string): Promise<void> {
  const { git, record } = checkout;
  const refuse = (why: string, fix: string) =>
    new Refusal('setup', `${why} in the job's worktree ${record.path}. ${fix}, then resume the job.`);
  const operation = operationIn(record.gitDir);
  if (operation) throw refuse(`A git ${operation.command} is under way`, 'Finish or abort it');
  await git.refresh();
  const head = await git.run(['rev-parse', 'HEAD']);
  if (head === record.commit || (await checkout.isHeadKept())) {
    await git.run(['read-tree', '-m', '-u', 'HEAD', start]);
    await checkout.detach(start);
    checkout.save({ commit: start });
    return;
  }
  const conflicts = await checkout.merge(start, `Merge ${record.branch}`);
  if (conflicts.length === 0) return;
  const why = `The branch ${record.branch} conflicts in ${named(conflicts)} with a commit that somebody made`;
  throw refuse(why, `Run git merge ${record.branch} there`);
}

async function prepareForJob(checkout: Checkout, order: WorktreeOrder, scanning?: Promise<Source[]>): Promise<void> {
  await prepare(checkout, order, scanning);
  const written = order.hasSetup ? await checkout.changesSince(checkout.lastCommit) : [];
  if (written.length === 0) return;
  order.warn(
    `The setup changed ${named(written)}, which is committed as if it were the job's work. Have git ignore it, or use a setup that leaves it alone, such as npm ci.`,
  );
}

async function enter(order: WorktreeOrder, path: string): Promise<Checkout> {
  const { repository, branch, jobId, signal } = order;
  const { git } = repository;
  const user = await withRepositoryLock(repository.commonDir, () => checkedOutAt(repository, branch, path));
  if (user) throw inUse(branch, `it is checked out in ${user}`, 'Switch to another branch there');
  const earlier = readRecord(path);
  const isKept = earlier && earlier.state !== 'preparing' && existsSync(path) && isRegistered(earlier);
  const kept = isKept ? await reopen(earlier, order) : undefined;
  // Its work was not committed, so its files are newer than the branch.
  if (kept?.record.state === 'working') return kept;
  signal.throwIfAborted();

  if (order.isShared && order.isReturning) await patiently(git, signal, () => catchUp(repository, branch, signal));
  const local = await git.commitOf(`refs/heads/${branch}`);
  const isAfresh = !local && order.isReturning && (await hasLanded(order));
  const tip = local ?? (isAfresh ? undefined : await remoteTip(order));
  const known = tip || isAfresh ? earlier : undefined;
  const target = known?.target ?? (await newTarget(repository, order.home, order));
  const base = isAfresh ? target : order.base;
  const inherited =
    (tip || isAfresh) && order.isReturning ? [] : await inheritedCommits(repository, order.inputs, signal);
  const start =
    tip ??
    (base ? undefined : inherited[0]?.commit) ??
    (order.fetch ? await freshBase(repository, base, signal) : undefined) ??
    (await baseCommit(repository, base));
  // The diff of a branch that goes on is against where it began.
  const began =
    tip && (earlier?.base ?? (order.base || order.isReturning ? await baseCommit(repository, order.base) : undefined));
  const forkPoint = began && (await git.ask(['merge-base', began, start]));
  const scanning = kept ? undefined : scanSources(repository.top, order);
  // Its failure is met where it is awaited.
  scanning?.catch(() => {});
  const checkout = kept ?? (await createWorktree({ path, branch, jobId, target, base: forkPoint || start }, order));
  let created: string | undefined;
  try {
    if (kept) await moveTo(kept, start);
    else {
      await checkOutFiles(checkout, start, order, signal);
      await checkout.detach(start);
    }
    const own = kept ? await checkout.git.run(['rev-parse', 'HEAD']) : start;
    await mergeAll(checkout, inherited);
    const commit = inherited.length > 0 ? await checkout.git.run(['rev-parse', 'HEAD']) : own;
    await checkout.attach(commit, local);
    if (!local) created = commit;
    checkout.save({
      commit,
      target,
      madeBranch: !local || known?.madeBranch,
      base: forkPoint || (own === start ? commit : start),
    });
    if (kept) await fillSubmodules(kept.git, repository.top, order);
    else await prepareForJob(checkout, order, scanning);
    checkout.save({ state: 'working' });
    return checkout;
  } catch (error) {
    if (kept) throw error;
    await removeWorktree(checkout.record);
    if (created) await git.ask(['update-ref', '-d', checkout.ref, created]);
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
