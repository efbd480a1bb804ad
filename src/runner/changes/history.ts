// What a target has of a branch's commits, counting those that it took in by a squash or a rebase.
import type { Git } from '../workspace/git/git.ts';
import { landedIn, type Mark } from '../workspace/git/marks.ts';

/** A commit that changes are put on top of, and the changes that it has. */
export interface Head {
  commit: string;
  landed: Mark[];
}

export interface NewCommit {
  id: string;
  parents: string[];
}

export const headAt = async (git: Git, commit: string): Promise<Head> => ({
  commit,
  landed: await landedIn(git, commit),
});

/** The commits of a branch that the head has in no form, oldest first. */
export async function newCommits(git: Git, tip: string, head: Head): Promise<NewCommit[]> {
  const input = [tip, ...[head, ...head.landed].map(({ commit }) => `^${commit}`), ''].join('\n');
  const lines = await git.lines(['rev-list', '--reverse', '--topo-order', '--parents', '--stdin'], { input });
  return lines.map((line) => line.split(' ')).map(([id = '', ...parents]) => ({ id, parents }));
}

/** The head's files, with all that the commits build on as its history. A stacked change would conflict without that. */
export async function mergeableHead(git: Git, head: Head, commits: NewCommit[]): Promise<string> {
  const ids = new Set(commits.map(({ id }) => id));
  const beneath = commits.flatMap(({ parents }) => parents).filter((parent) => !ids.has(parent));
  const parents = await git.independent([head.commit, ...beneath]);
  if (parents.length === 1 && parents[0] === head.commit) return head.commit;
  return git.run(['commit-tree', `${head.commit}^{tree}`, ...parents.flatMap((each) => ['-p', each])], {
    input: 'Base',
  });
}
