import { existsSync, lstatSync } from 'node:fs';
import { dirname, isAbsolute, posix } from 'node:path';
import { isInside } from '../../../protocol/folders.ts';
import { realPathOrSame } from '../../files.ts';

/** Whether a folder, which need not exist yet, is really in the worktree. A branch may hold a link to anywhere. */
export function staysInside(folder: string, worktree: string): boolean {
  if (!lstatSync(folder, { throwIfNoEntry: false })) return staysInside(dirname(folder), worktree);
  return existsSync(folder) && isInside(realPathOrSame(folder), worktree);
}

/** For a link at `path`, which is relative to the worktree. */
export const linkLeadsOut = (path: string, target: string): boolean =>
  isAbsolute(target) || /^\.\.(\/|$)/.test(posix.join(posix.dirname(path), target));
