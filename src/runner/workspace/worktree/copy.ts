// Brings what git does not hold, such as `.env` or `node_modules`, from the user's checkout into a worktree.
import { constants, existsSync, lstatSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { quoted } from '../../../protocol/fields.ts';
import { isInside } from '../../../protocol/folders.ts';
import { realPathOrSame } from '../../files.ts';
import { Refusal } from '../../refusal.ts';
import type { Checkout } from './checkout.ts';
import { staysInside } from './links.ts';

export interface Copying {
  entries: string[];
  /** Where the entries are looked for, before the top of the repository. */
  folder: string;
  /** Whether the runner's owner lets a job have this real path. */
  allows(path: string): boolean;
}

/** The entry's path within the repository. */
function locate(entry: string, top: string, { folder, allows }: Copying): string {
  const refuse = (why: string) => new Refusal('setup', `worktree.copy cannot take ${quoted(entry)}: ${why}`);
  const wanted = resolve(folder, entry.trim());
  const source = [wanted, resolve(top, entry.trim())].find((path) => isInside(path, top) && existsSync(path)) ?? wanted;
  const real = realPathOrSame(source);
  if (!isInside(source, top) || !isInside(real, top)) {
    throw refuse(`it leads to ${real}, outside the repository ${top}. Name something inside it.`);
  }
  if (!existsSync(source)) {
    const fix = /[*?,]/.test(entry)
      ? 'An entry is one path, not a pattern or a list: give each path by itself, with a --copy of its own.'
      : 'Create it, or take it off the list.';
    throw refuse(`there is nothing at ${source}. ${fix}`);
  }
  if (real === top || relative(top, real).toLowerCase().split(sep).includes('.git')) {
    throw refuse("it is or holds git's own files. Name the ignored files and folders that the job needs.");
  }
  if (!allows(real)) throw refuse(`${real} is not in this runner's roots. Add it with: bifrost root add PATH`);
  return relative(top, source);
}

/** Gives what it added, which must never be committed. A file that the branch has is left as the branch has it. */
export async function copyInto({ record, git }: Checkout, top: string, copying: Copying): Promise<string[]> {
  const paths = copying.entries.map((entry) => locate(entry, top, copying));
  for (const path of paths) {
    const target = join(record.path, path);
    if (!staysInside(dirname(target), record.path)) {
      const why = 'in the branch, a link on the way to it leads out of the worktree';
      throw new Refusal('setup', `worktree.copy cannot take ${quoted(path)}: ${why}. Take it off the list.`);
    }
    await cp(realPathOrSame(join(top, path)), target, {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter(from, to) {
        const [source, existing] = [lstatSync(from), lstatSync(to, { throwIfNoEntry: false })];
        if (source.isSocket() || source.isFIFO() || (source.isDirectory() && !copying.allows(from))) return false;
        return !existing || (existing.isDirectory() && source.isDirectory());
      },
    });
  }
  return paths.length > 0 ? git.paths('ls-files', '--others', '--directory', '--', ...paths) : [];
}
