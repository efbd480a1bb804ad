import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { errorCode, errorMessage } from '../../errors.ts';
import { realPathOrSame } from '../../files.ts';
import { Refusal } from '../../refusal.ts';
import { Git, type GitHost } from './git.ts';

/** The first that takes settings from the environment, which is what keeps a repository's code from running. */
export const OLDEST_GIT = '2.31';

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;

export interface Repository {
  /** The top of the user's checkout. */
  top: string;
  /** What all of its worktrees have in common: usually `.git`. */
  commonDir: string;
  git: Git;
  /** It is the runner's own copy of a repository that a job has named by its URL. */
  isClone?: boolean;
}

/** Where a branch is that changes begin from and land on. */
export const targetRef = ({ isClone }: Repository, branch: string): string =>
  `${isClone ? 'refs/remotes/origin' : 'refs/heads'}/${branch}`;

export async function requireGit(git: Git): Promise<void> {
  const version = await git.version().catch((error) => {
    if (errorCode(error) !== 'ENOENT') throw error;
    throw new Refusal('setup', "A worktree needs git, which is not on the runner's PATH. Install it.");
  });
  if (isOlder(version, OLDEST_GIT)) {
    throw new Refusal(
      'setup',
      `A worktree needs git ${OLDEST_GIT} or later, and the runner has ${version}. Update it.`,
    );
  }
}

/** A project's folder may hold its checkouts, as beside `.bare`, without being one. */
function noCheckout(folder: string): Refusal {
  const checkouts = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => existsSync(join(path, '.git')));
  const fix =
    checkouts.length > 0
      ? `Give one of the checkouts in it as the job's cwd: ${checkouts.slice(0, 5).join(', ')}`
      : 'Run git init there and commit, give another cwd, or submit the job without a worktree.';
  return new Refusal('setup', `${folder} is not in a git repository with files, so it can have no worktree. ${fix}`);
}

export async function findRepository(folder: string, host: GitHost): Promise<Repository> {
  const inFolder = new Git(folder, host);
  await requireGit(inFolder);
  const ask = async (what: string) => realPathOrSame(await inFolder.run(['rev-parse', '--path-format=absolute', what]));
  try {
    const [top, commonDir] = await Promise.all([ask('--show-toplevel'), ask('--git-common-dir')]);
    return { top, commonDir, git: new Git(top, host) };
  } catch (error) {
    throw /not a git repository|in a work tree|bare repository/.test(errorMessage(error)) ? noCheckout(folder) : error;
  }
}

/** Git trips over a worktree that is half made or half removed, so runners and commands do those one at a time. */
export async function withRepositoryLock<Result>(commonDir: string, change: () => Promise<Result>): Promise<Result> {
  const release = await lock(commonDir, {
    lockfilePath: join(commonDir, 'bifrost.lock'),
    retries: { retries: 1200, minTimeout: 20, maxTimeout: 100, randomize: true },
    // After the machine has slept. The default would throw from a timer, and end the runner.
    onCompromised: () => {},
  });
  try {
    return await change();
  } finally {
    await release().catch(() => {});
  }
}

/** The folder that has the branch checked out, other than `except`. */
export async function checkedOutAt({ git }: Repository, branch: string, except?: string): Promise<string | undefined> {
  const worktrees = (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n').map((text) => text.split('\n'));
  return worktrees
    .filter((lines) => lines.includes(`branch refs/heads/${branch}`))
    .map(([first = '']) => first.slice('worktree '.length))
    .find((path) => realPathOrSame(path) !== except);
}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  sequencer: 'cherry-pick',
  BISECT_START: 'bisect',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The git command that has stopped halfway in a worktree. One with `moreSteps` does not end with the next commit. */
export function operationIn(gitDir: string): { command: string; moreSteps: boolean } | undefined {
  const [file, command] = Object.entries(OPERATIONS).find(([name]) => existsSync(join(gitDir, name))) ?? [];
  return command ? { command, moreSteps: !file?.endsWith('_HEAD') } : undefined;
}
