// Brings what git does not hold, such as `.env` or `node_modules`, from the user's checkout into a worktree.
import { constants, existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { quoted } from '../../../protocol/fields.ts';
import { isInside } from '../../../protocol/folders.ts';
import { realPathOrSame } from '../../files.ts';
import { Refusal } from '../../refusal.ts';
import type { Checkout } from './checkout.ts';
import { staysInside } from './links.ts';

/** Where Python, Dart and CMake note the folder that holds a project's code. */
const PATH_FILE = /(\.pth|\.egg-link|__editable__[^/]*\.py|package_config\.json|CMakeCache\.txt)$/;

export interface Copying {
  entries: string[];
  /** Where the entries are looked for, before the top of the repository. */
  folder: string;
  /** Whether the runner's owner lets a job have this real path. */
  allows(path: string): boolean;
  /** Whether a file must be left out, though an entry names or holds it. */
  withholds?(path: string): boolean;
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

/** A copied file or link that may lead back to the checkout, and the entry that brought it. */
interface Pointer {
  entry: string;
  file: string;
}

/** A file that the branch has is left as the branch has it. What is added is never committed. */
export async function copyInto(checkout: Checkout, top: string, copying: Copying): Promise<Pointer[]> {
  const { record, git } = checkout;
  const paths = copying.entries.map((entry) => locate(entry, top, copying));
  const pointers: Pointer[] = [];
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
        if (copying.withholds?.(from)) return false;
        if (!existing && (source.isSymbolicLink() || PATH_FILE.test(to))) pointers.push({ entry: path, file: to });
        return !existing || (existing.isDirectory() && source.isDirectory());
      },
    });
  }
  if (paths.length > 0)
    checkout.save({ copied: await git.fields(['ls-files', '--others', '--directory', '--', ...paths]) });
  return pointers;
}

function leadsToCheckout({ entry, file }: Pointer, top: string): boolean {
  const stat = lstatSync(file, { throwIfNoEntry: false });
  if (!stat || stat.isDirectory()) return false;
  const text = stat.isSymbolicLink() ? readlinkSync(file) : readFileSync(file, 'utf8');
  // A path into the copied folder's own original leads to libraries, and not to the project's code.
  const afterTop = text.replaceAll(join(top, entry), '').split(top).slice(1);
  return afterTop.some((rest) => /^($|[\\/\s'"])/.test(rest));
}

/** A warning for each copied folder through which a check would run the checkout's code, as an editable install does. */
export function pointerWarnings(pointers: Pointer[], top: string, worktree: string): string[] {
  const byEntry = new Map(
    pointers.filter((each) => leadsToCheckout(each, top)).map(({ entry, file }) => [entry, file]),
  );
  return [...byEntry].map(([entry, file]) => {
    const isPython = existsSync(join(worktree, entry, 'pyvenv.cfg')) || file.includes('site-packages');
    const setup = isPython ? `python3 -m venv ${entry} && ${entry}/bin/pip install -e .` : 'npm ci';
    return `The copy of ${entry} points at your checkout ${top}, in ${relative(worktree, file)}, so tests may run the checkout's code and not the job's. Take it off copy, and build it with a setup line such as: ${setup}`;
  });
}
