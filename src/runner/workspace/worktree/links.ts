import { existsSync, lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { isInside } from '../../../protocol/folders.ts';
import { realPathOrSame } from '../../files.ts';

/** Whether a folder, which need not exist yet, is really in the worktree. A branch may hold a link to anywhere. */
export function staysInside(folder: string, worktree: string): boolean {
  if (!lstatSync(folder, { throwIfNoEntry: false })) return staysInside(dirname(folder), worktree);
  return existsSync(folder) && isInside(realPathOrSame(folder), worktree);
}
