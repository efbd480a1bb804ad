// Work that a commit of a worktree does not hold. None of it is passed over in silence.
import { existsSync } from 'node:fs';
import type { Git, IndexEntry } from '../git/git.ts';
import { named, onDisk, readable } from '../git/paths.ts';

interface Leftovers {
  /** Repositories that are no submodules. */
  nested: string[];
  /** Submodules with work of their own. */
  edited: string[];
  links: string[];
  hidden: string[];
  stashes: string[];
}

/** The files that have changed while git was told not to look at them. */
export async function hiddenEdits(git: Git, entries: IndexEntry[]): Promise<string[]> {
  const edited: string[] = [];
  for (const { path, id, mode, isHidden } of entries) {
    if (!isHidden || !mode.startsWith('100') || !existsSync(onDisk(git.folder, path))) continue;
    if ((await git.ask(['hash-object', '--', readable(path)])) !== id) edited.push(path);
  }
  return edited;
}

/** All of a repository's worktrees share one stash. An entry's subject names the branch that it was made on. */
export async function stashesOf(git: Git, branch: string): Promise<string[]> {
  const search = ['--walk-reflogs', '--fixed-strings', `--grep-reflog=n ${branch}: `, '--abbrev-commit'];
  return (await git.ask(['rev-list', ...search, 'refs/stash', '--']))?.match(/\w+/g) ?? [];
}

/** The text, if there are any paths to name in it. */
export const about = (paths: string[], text: (names: string) => string): string[] =>
  paths.length > 0 ? [text(named(paths))] : [];

export function leftoverWarnings({ nested, edited, links, hidden, stashes }: Leftovers, folder: string): string[] {
  const left = (paths: string[], being: string, fix: string) =>
    about(paths, (names) => `Not committed, being ${being}: ${names}. ${fix}`);
  return [
    ...left(nested, 'git repositories of their own', `To keep their files, delete their .git in ${folder} and resume.`),
    ...left(edited, 'changes inside a submodule', `Commit and push them from ${folder}.`),
    ...left(links, 'links that lead out of the repository', 'To keep one, commit it on the branch by hand.'),
    ...left(hidden, 'marked assume-unchanged or skip-worktree', `To keep the edits, take the mark off in ${folder}.`),
    ...left(stashes, "in git's stash", 'To bring one back, run on the branch: git stash apply ID'),
  ];
}
