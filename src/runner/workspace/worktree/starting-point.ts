// Which commits a job's branch starts from.
import type { Input } from '../../../protocol/exchange.ts';
import { quoted } from '../../../protocol/fields.ts';
import { shortId } from '../../../protocol/text.ts';
import { errorMessage } from '../../errors.ts';
import { Refusal } from '../../refusal.ts';
import { named } from '../git/paths.ts';
import { fetchBranch, fetchedCommit, fetchIfThere } from '../git/remote.ts';
import { patiently } from '../git/remote-faults.ts';
import type { Repository } from '../git/repository.ts';
import type { Checkout } from './checkout.ts';
import { readRecord, worktreePath } from './records.ts';

export interface Inherited {
  branch: string;
  commit: string;
}

/** With no `base`, where the user's checkout stands. Its uncommitted changes stay behind. */
export async function baseCommit({ git, top, isClone }: Repository, base?: string): Promise<string> {
  const commit = (await git.commitOf(base ?? 'HEAD')) ?? (base && (await fetchedCommit(git, base)));
  if (commit) return commit;
  throw new Refusal(
    'setup',
    base
      ? `${isClone ? 'The repository' : top} has no branch, tag or commit named ${quoted(base)}. Correct worktree.base${isClone ? '' : ', or run git fetch there'}.`
      : `${top} has no commits yet, so a worktree has nothing to start from. Make a first commit there.`,
  );
}

/** The branch that a name stands for, here or on a remote. */
async function branchNamed({ git }: Repository, name: string): Promise<string | undefined> {
  const ref = await git.ask(['rev-parse', '--symbolic-full-name', name, '--']);
  return ref === undefined ? name : /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1];
}

/** The base as the remote has it now, if it is a branch there. A clone has just been fetched. */
export async function freshBase(repository: Repository, base: string | undefined, signal: AbortSignal) {
  const { git, isClone } = repository;
  const branch = await branchNamed(repository, base ?? 'HEAD');
  if (!branch) return undefined;
  return isClone ? fetchedCommit(git, branch) : patiently(git, signal, () => fetchIfThere(repository, branch, signal));
}

interface Beginning {
  branch: string;
  base?: string;
  inputs?: Input[];
}

/** Where a new branch lands: on the one that it begins from. If that is another job's, on that one's target. */
export async function newTarget(repository: Repository, home: string, { branch, base, inputs = [] }: Beginning) {
  const began = base && (await branchNamed(repository, base));
  const parentBranch = began || inputs.find((input) => input.branch)?.branch;
  const parent = parentBranch ? readRecord(worktreePath(home, repository.commonDir, parentBranch)) : undefined;
  return (parent?.madeBranch && parent.target) || (began !== branch && began) || branchNamed(repository, 'HEAD');
}

/** Where a branch lands that a job has worked on. */
export const targetOf = async (repository: Repository, home: string, beginning: Beginning) =>
  readRecord(worktreePath(home, repository.commonDir, beginning.branch))?.target ??
  newTarget(repository, home, beginning);

export async function inheritedCommits(repository: Repository, inputs: Input[], signal: AbortSignal) {
  const inherited: Inherited[] = [];
  for (const { jobId, branch, commit: reported, pushed } of inputs) {
    if (!branch) continue;
    const missing = (why: string) =>
      new Refusal('setup', `The branch ${branch} of job ${shortId(jobId)} is not in ${repository.top}${why}`);
    let commit = await repository.git.commitOf(reported ?? `refs/heads/${branch}`);
    if (!commit && !pushed) throw missing('. Give both jobs the same repository, and the first one worktree.push.');
    if (!commit) {
      const fetched = await fetchBranch(repository, branch, signal).catch((error) => {
        throw missing(
          `, and could not be fetched. Fetch it there, then retry the job. The cause: ${errorMessage(error)}`,
        );
      });
      commit = (await repository.git.commitOf(reported ?? fetched)) ?? fetched;
    }
    inherited.push({ branch, commit });
  }
  return inherited;
}

export async function mergeAll(checkout: Checkout, inherited: Inherited[]): Promise<void> {
  for (const { branch, commit } of inherited) {
    const conflicts = await checkout.merge(commit, `Merge ${branch}`);
    if (conflicts.length === 0) continue;
    const fix = 'Merge them by hand, and submit the job with that branch as worktree.base.';
    throw new Refusal(
      'setup',
      `The branch ${branch} cannot be merged with what else the job starts from: they conflict in ${named(conflicts)}. ${fix}`,
    );
  }
}
