import type { Environment } from '../../agents/turn.ts';
import { errorMessage } from '../../errors.ts';
import type { Git } from './git.ts';

/** A key that takes longer is waiting for a passphrase or a touch. */
const SIGNING_MS = 15_000;

const NOBODY_TO_ASK = { GPG_TTY: undefined, SSH_ASKPASS_REQUIRE: 'never' };

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  /** As `GIT_AUTHOR_…` variables, where the author is not the owner. */
  author?: Environment;
}

/** Signed as the owner's global config says. If that fails, it is unsigned, with a warning. */
export async function createCommit(git: Git, commit: NewCommit, warn: (warning: string) => void): Promise<string> {
  const args = [commit.tree, ...commit.parents.flatMap((parent) => ['-p', parent])];
  const options = { input: commit.message, variables: { ...NOBODY_TO_ASK, ...commit.author } };
  const signs = (await git.config()).findLast(({ key, isRepositorys }) => key === 'commit.gpgsign' && !isRepositorys);
  if (/^(true|yes|on|1)$/i.test(signs?.value ?? '')) {
    try {
      return await git.run(['commit-tree', '-S', ...args], { ...options, signal: AbortSignal.timeout(SIGNING_MS) });
    } catch (error) {
      warn(
        `The runner's commit is not signed, though your git config has commit.gpgSign. Give the runner's user a key that needs no passphrase or touch, or sign it by hand. The cause: ${errorMessage(error).split('\n')[0]}`,
      );
    }
  }
  return git.run(['commit-tree', ...args], options);
}
