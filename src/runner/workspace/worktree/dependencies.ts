// The commonest reason for a check to fail in a worktree, though it passes in the checkout.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const NOT_INSTALLED = /cannot find (module|package)|no module named|: (command )?not found|\.venv.*no such file/i;

/** Each folder of installed packages, with the flag that gives a worktree its own. */
const FOLDERS = {
  node_modules: '--copy node_modules, or a --setup such as "npm ci"',
  '.venv': 'a --setup that builds it',
};

/** For the output of a failed check. `original` is the folder of the checkout that `folder` stands for. */
export function dependencyWarnings(output: string, original: string, folder: string): string[] {
  if (!NOT_INSTALLED.test(output)) return [];
  return Object.entries(FOLDERS)
    .filter(([name]) => existsSync(join(original, name)) && !existsSync(join(folder, name)))
    .map(
      ([name, flag]) =>
        `A check missed something, and the worktree lacks the ${name} that your checkout has. Submit the job with ${flag}.`,
    );
}
