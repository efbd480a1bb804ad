// What the repository itself remembers of a change that was landed or discarded. A mark is a ref to an empty commit,
// whose parents it keeps from git's garbage collection, and whose date says when it may go.
import { CHANGE_LIMITS } from '../../../protocol/change.ts';
import type { Git } from './git.ts';

const KEEP_MS = CHANGE_LIMITS.restoreDays * 24 * 3600 * 1000;

type Kind = 'landed' | 'discarded';

export interface Mark {
  changeId: string;
  branch: string;
  /** The branch's tip. */
  commit: string;
  /** The commit that brings it to its target. For a discarded change, `commit` again. */
  landedCommit: string;
}

export const markRef = (kind: Kind, changeId = ''): string => `refs/bifrost/${kind}/${changeId}`;

export async function setMark(git: Git, kind: Kind, { changeId, branch, commit, landedCommit }: Mark): Promise<void> {
  const parents = [...new Set([commit, landedCommit])].flatMap((parent) => ['-p', parent]);
  const mark = await git.run(['commit-tree', `${commit}^{tree}`, ...parents], { input: branch });
  await git.run(['update-ref', markRef(kind, changeId), mark]);
}

export async function marks(git: Git, kind: Kind): Promise<Mark[]> {
  return (await git.lines(['for-each-ref', '--format=%(refname) %(subject) %(parent)', markRef(kind)])).map((line) => {
    const [ref = '', branch = '', commit = '', landedCommit = commit] = line.split(' ');
    return { changeId: ref.slice(markRef(kind).length), branch, commit, landedCommit };
  });
}

/** The marks of the changes that `tip` has. A mark is set before the target moves, so it alone proves nothing. */
export async function landedIn(git: Git, tip: string): Promise<Mark[]> {
  const all = await marks(git, 'landed');
  const input = [...all.map(({ landedCommit }) => landedCommit), `^${tip}`, ''].join('\n');
  const missing = new Set(all.length > 0 ? await git.lines(['rev-list', '--stdin'], { input }) : []);
  return all.filter(({ landedCommit }) => !missing.has(landedCommit));
}

export async function dropOldMarks(git: Git, now: number): Promise<void> {
  const dated = await git.lines([
    'for-each-ref',
    '--format=%(committerdate:unix) %(refname)',
    markRef('landed'),
    markRef('discarded'),
  ]);
  const old = dated.filter((line) => Number.parseInt(line, 10) * 1000 < now - KEEP_MS);
  const input = old.map((line) => `delete ${line.split(' ')[1]}\n`).join('');
  if (input) await git.run(['update-ref', '--stdin'], { input });
}
