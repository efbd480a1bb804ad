// A branch and its worktree follow their change: cleared away once it has landed or is discarded, and put back.

import { BRANCH_PREFIX } from '../../protocol/branch-name.ts';
import { CHANGE_LIMITS } from '../../protocol/change.ts';
import type { Sighting, WatchedChange } from '../../protocol/change-exchange.ts';
import { dropOldMarks, landedIn, markRef, setMark } from '../workspace/git/marks.ts';
import { fetchBranch } from '../workspace/git/remote.ts';
import { checkedOutAt, type Repository, targetRef, withRepositoryLock } from '../workspace/git/repository.ts';
import { removeIfSafe } from '../workspace/worktree/clean-up.ts';
import { letGo, readRecord, tryToHold, worktreePath } from '../workspace/worktree/records.ts';

type Settled = Pick<Sighting, 'note' | 'isDeleted'>;

/** The target's tip. If the change was merged on a forge, only the remote's has it yet. */
async function landedOn(repository: Repository, { target, landedCommit }: WatchedChange, signal: AbortSignal) {
  const { git } = repository;
  if (!target) return undefined;
  const tip = await git.commitOf(targetRef(repository, target));
  if (!landedCommit || (tip && (await git.contains(tip, landedCommit)))) return tip;
  return fetchBranch(repository, target, signal).catch(() => undefined);
}

/** Marks the change, and gives the commit that the mark keeps. */
async function keep(repository: Repository, change: WatchedChange, tip: string | undefined, signal: AbortSignal) {
  const { git } = repository;
  const { id: changeId, branch } = change;
  const commit = await git.commitOf(change.commit);
  if (change.state === 'discarded') {
    if (commit) await setMark(git, 'discarded', { changeId, branch, commit, landedCommit: commit });
    return commit;
  }
  const landedCommit = await landedOn(repository, change, signal);
  if (!landedCommit) return undefined;
  const mark = (await landedIn(git, landedCommit)).find((each) => each.changeId === changeId);
  if (mark) return mark.commit;
  // A person has merged it, perhaps after a rebase.
  const merged = tip && (await git.contains(landedCommit, tip)) ? tip : commit;
  if (merged) await setMark(git, 'landed', { changeId, branch, commit: merged, landedCommit });
  return merged;
}

async function clearAway(
  repository: Repository,
  change: WatchedChange,
  path: string,
  signal: AbortSignal,
): Promise<string[]> {
  const { git, commonDir } = repository;
  const { branch, state } = change;
  const ref = `refs/heads/${branch}`;
  const tip = await git.commitOf(ref);
  const kept = await keep(repository, change, tip, signal);
  const record = readRecord(path);
  const risk = await removeIfSafe(path, git.host);
  const user = await withRepositoryLock(commonDir, () => checkedOutAt(repository, branch));
  const reason =
    (user && `it is checked out in ${user}`) ||
    (!kept && state === 'landed' && 'its target could not be read') ||
    (tip !== kept && `it has commits beyond what was ${state}`) ||
    (!(record?.madeBranch || branch.startsWith(BRANCH_PREFIX)) && 'it was there before the job');
  if (tip && !reason) await git.run(['update-ref', '-d', ref, tip]);
  await dropOldMarks(git, Date.now());
  return [
    risk && `The worktree ${path} stays: ${risk}.`,
    tip && reason && `The branch ${branch} stays: ${reason}.`,
  ].flatMap((note) => note || []);
}

async function restore({ git, top }: Repository, { id, branch, commit }: WatchedChange): Promise<Settled> {
  const ref = `refs/heads/${branch}`;
  const [tip, kept] = [await git.commitOf(ref), await git.commitOf(commit)];
  if (!kept)
    return {
      isDeleted: true,
      note: `Its commit is no longer in ${top}, which keeps it for ${CHANGE_LIMITS.restoreDays} days.`,
    };
  if (tip && !(await git.contains(tip, kept))) {
    return {
      isDeleted: true,
      note: `Another branch is called ${branch} by now. Rename that one, then restore this again.`,
    };
  }
  if (!tip) await git.moveRef(ref, kept, undefined);
  await git.run(['update-ref', '-d', markRef('discarded', id)]);
  return {};
}

/** Safe to repeat. Undefined while a job is working on the branch. */
export async function settle(
  repository: Repository,
  home: string,
  change: WatchedChange,
  signal: AbortSignal,
): Promise<Settled | undefined> {
  if (change.state !== 'landed' && change.state !== 'discarded') return restore(repository, change);
  const path = worktreePath(home, repository.commonDir, change.branch);
  if (!(await tryToHold(repository.commonDir, path))) return undefined;
  try {
    return { note: (await clearAway(repository, change, path, signal)).join(' ') || undefined };
  } finally {
    letGo(path);
  }
}
