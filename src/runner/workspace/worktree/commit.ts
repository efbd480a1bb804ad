// How a worktree's files become the branch's next commit, and stay that commit while a check runs.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../refusal.ts';
import { createCommit } from '../git/commits.ts';
import { filtersOf, trustCommand } from '../git/filters.ts';
import { named } from '../git/paths.ts';
import type { Checkout } from './checkout.ts';
import { type Inspection, inspect } from './inspection.ts';

/** Takes the files out of the index and the agent's commits, where a later commit would pass them unseen. */
async function refuseUnfiltered(checkout: Checkout, found: Inspection, top: string): Promise<never> {
  const { git, record } = checkout;
  if (found.dropsCommits) await checkout.attach(checkout.lastCommit, found.tip);
  await git.run(['read-tree', 'HEAD']);
  const [name = ''] = found.unfiltered.values();
  const fix = (await filtersOf(git)).unrun.includes(name)
    ? `The repository's own config sets it. If you trust that, run on the runner's machine: ${trustCommand(top)}`
    : `It is not set up on the runner's machine. Set it up in ${top}, and run: ${trustCommand(top)}`;
  throw new Refusal(
    'setup',
    `Nothing was committed or pushed: .gitattributes gives ${named([...found.unfiltered.keys()])} the filter ${name}, which the runner did not run. ${fix}\nThen resume the job. Its work is in ${record.path}.`,
  );
}

/**
 * Puts the files on the branch, with any commits of the agent's own, wherever it has left HEAD.
 * If the agent has left something unfinished, nothing is committed. `top` is the user's checkout.
 */
export async function commitWork(checkout: Checkout, message: string, top: string): Promise<Inspection> {
  const { git, record } = checkout;
  checkout.repair();
  const found = await inspect(checkout);
  const { tree, parents, tip } = found;
  if (found.unfinished) return found;
  if (found.unfiltered.size > 0) return refuseUnfiltered(checkout, found, top);
  const [only] = parents.length === 1 ? parents : [];
  const isUnchanged = only && (await git.treeOf(only)) === tree;
  const commit = isUnchanged ? only : await createCommit(git, { tree, parents, message }, checkout.warn);
  renameSync(found.draftFile, join(record.gitDir, 'index'));
  const soFar = tip ?? checkout.lastCommit;
  if (!found.dropsCommits && !parents.includes(soFar) && !(await git.contains(commit, soFar))) {
    // The agent has gone to a commit that lacks some of the branch's work, which these files would take back.
    await checkout.detach(commit);
    await checkout.endOperation();
    await checkout.startMerge(soFar);
    return commitWork(checkout, message, top);
  }
  await checkout.attach(commit, tip);
  await checkout.endOperation();
  checkout.save({ commit, leftOut: found.leftOut });
  if (!(await git.contains(commit, record.base))) {
    checkout.warn(
      `The branch was rewritten, and lacks the commit ${record.base.slice(0, 12)} that it began from. A merge of it may differ from its diff: read its git log first.`,
    );
  }
  for (const warning of found.warnings) checkout.warn(warning);
  return found;
}

/** The agent has been told of these conflicts, so the files stand as it leaves them. */
export async function leaveToAgent({ git }: Checkout, { undecided }: Inspection): Promise<void> {
  await git.fieldsFor(undecided, ['update-index', '--add', '--remove', '--replace', '--stdin']);
}

/** Takes back all that was written or committed since `commit`. Says whether any file had to change. */
export async function returnTo(checkout: Checkout, commit: string): Promise<boolean> {
  checkout.repair();
  await checkout.attach(commit, await checkout.git.commitOf(checkout.ref));
  return checkout.resetFiles(commit);
}

/** What is committed must be what was checked, so whatever a check wrote or committed is taken back. */
export async function undoCheck(checkout: Checkout): Promise<void> {
  if (await returnTo(checkout, checkout.lastCommit)) {
    checkout.warn('The verification changed files that git does not ignore. Those changes were undone, not committed.');
  }
  checkout.save({ isChecking: undefined });
}

/** Runs a check of the last commit. If the runner dies meanwhile, the next to open the worktree undoes it. */
export async function whileChecking<Result>(checkout: Checkout, check: () => Promise<Result>): Promise<Result> {
  checkout.save({ isChecking: true });
  try {
    return await check();
  } finally {
    await undoCheck(checkout);
  }
}
