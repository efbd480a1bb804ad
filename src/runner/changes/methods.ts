// The commits that put one change on top of others, by each method of landing.
import type { LandingEntry } from '../../protocol/change-exchange.ts';
import { createCommit } from '../workspace/git/commits.ts';
import type { Checkout } from '../workspace/worktree/checkout.ts';
import { type Head, mergeableHead, type NewCommit } from './history.ts';

async function moveTo(checkout: Checkout, commit: string): Promise<void> {
  await checkout.git.run(['read-tree', '--reset', '-u', commit]);
  await checkout.detach(commit);
  await checkout.endOperation();
}

/** Each commit again, with its author and message. Undefined if one does not apply. */
async function replay(checkout: Checkout, onto: string, commits: NewCommit[]): Promise<string | undefined> {
  const { git } = checkout;
  let head = onto;
  for (const { id } of commits.filter(({ parents }) => parents.length === 1)) {
    await moveTo(checkout, head);
    if ((await git.ask(['cherry-pick', '--no-commit', id])) === undefined) return undefined;
    const tree = await git.run(['write-tree']);
    if (tree === (await git.treeOf(head))) continue;
    const described = await git.run([
      'rev-list',
      '-1',
      '--date=raw',
      '--encoding=UTF-8',
      '--format=%an%n%ae%n%ad%n%B',
      id,
    ]);
    const [, GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE, ...message] = described.split('\n');
    const author = { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE };
    head = await createCommit(git, { tree, parents: [head], message: message.join('\n'), author }, checkout.warn);
  }
  return head;
}

/** Gives the commit that has the change too, or the paths that conflict. Every method gives the files of a merge. */
export async function addChange(
  checkout: Checkout,
  head: Head,
  entry: LandingEntry,
  commits: NewCommit[],
): Promise<string | string[]> {
  const { git, warn } = checkout;
  const { id, title, branch, commit, method } = entry;
  if (commits.length === 0) return head.commit;
  await moveTo(checkout, await mergeableHead(git, head, commits));
  const conflicts = await checkout.startMerge(commit);
  if (conflicts.length > 0) return conflicts;
  const tree = await git.run(['write-tree']);
  const message = `${title.replace(/\p{Cc}+/gu, ' ')}\n\nBifrost-Change: ${id}\n`;
  if (method === 'merge')
    return createCommit(git, { tree, parents: [head.commit, commit], message: `Merge: ${message}` }, warn);
  if (tree === (await git.treeOf(head.commit))) return head.commit;
  if (method === 'rebase') {
    const isLinear = commits.every(({ parents }) => parents.length === 1);
    if (isLinear && commits[0]?.parents[0] === head.commit) return commit;
    const replayed = await replay(checkout, head.commit, commits);
    if (replayed && (await git.treeOf(replayed)) === tree) return replayed;
    warn(`The commits of ${branch} do not apply one by one, so they were made into one.`);
  }
  return createCommit(git, { tree, parents: [head.commit], message }, warn);
}
