// The branch of a pull request, to which people push too.
import { createCommit } from '../git/commits.ts';
import { fetchIfThere } from '../git/remote.ts';
import { checkedOutAt, type Repository, withRepositoryLock } from '../git/repository.ts';

/**
 * Brings what people have pushed into the local branch, which the caller holds. False if that is not possible without
 * a worktree, as when both sides changed the same lines.
 */
export async function catchUp(repository: Repository, branch: string, signal: AbortSignal): Promise<boolean> {
  const { git, commonDir } = repository;
  const ref = `refs/heads/${branch}`;
  const [ours, theirs] = [await git.commitOf(ref), await fetchIfThere(repository, branch, signal)];
  if (!ours || !theirs || (await git.contains(ours, theirs))) return true;
  if (await withRepositoryLock(commonDir, () => checkedOutAt(repository, branch))) return false;
  // If the remote once had all of ours, a person has rewritten it, and a merge would bring the old commits back.
  const earlier = await git.lines(['rev-list', '--walk-reflogs', `--remotes=*/${branch}`]);
  if (earlier.includes(ours) || (await git.contains(theirs, ours))) {
    await git.moveRef(ref, theirs, ours);
    return true;
  }
  const tree = await git.ask(['merge-tree', '--write-tree', ours, theirs]);
  if (!tree) return false;
  const merge = { tree, parents: [ours, theirs], message: `Merge what was pushed to ${branch}\n` };
  await git.moveRef(ref, await createCommit(git, merge, () => {}), ours);
  return true;
}
