// Brings what git does not hold, such as `.env` or `node_modules`, from the user's checkout into a worktree.
import { existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { quoted } from '../../../protocol/fields.ts';
import { isInside } from '../../../protocol/folders.ts';
import { errorMessage } from '../../errors.ts';
import { realPathOrSame } from '../../files.ts';
import { Refusal } from '../../refusal.ts';
import { asListed } from '../git/paths.ts';
import { copyTree, effortOf, LANES, type Tools } from '../prepared/transfer.ts';
import { isDirectory, isLink, scan, type Tree, versionOf, walk } from '../prepared/tree.ts';
import type { Checkout } from './checkout.ts';
import { staysInside } from './links.ts';
import { type Disk, requireRoom } from './room.ts';

/** Where Python, Dart and CMake note the folder that holds a project's code. */
const PATH_FILE = /(\.pth|\.egg-link|__editable__[^/]*\.py|package_config\.json|CMakeCache\.txt)$/;

/** A folder of fewer files, or their like in bytes, is copied in no time. */
const WORTH_A_SPARE = 100;

export interface Copying extends Disk, Tools {
  entries: string[];
  /** Where the entries are looked for, before the top of the repository. */
  folder: string;
  /** Whether the runner's owner lets a job have this real path. */
  allows(path: string): boolean;
  /** Whether a file must be left out, though an entry names or holds it. */
  withholds?(path: string): boolean;
}

const cannotTake = (entry: string, why: string) =>
  new Refusal('setup', `worktree.copy cannot take ${quoted(entry)}: ${why}`);

/** The entry's path within the repository. */
function locate(entry: string, top: string, { folder, allows }: Copying): string {
  const refuse = (why: string) => cannotTake(entry, why);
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

/** An entry as the checkout has it. */
export interface Source {
  entry: string;
  real: string;
  tree: Tree;
  version: string;
}

const explainedFor =
  (entry: string, { signal }: Copying) =>
  (error: unknown): never => {
    if (error instanceof Refusal || signal.aborted) throw error;
    throw cannotTake(entry, `${errorMessage(error)}\nPut that right, then retry the job.`);
  };

/** It needs no worktree, so it can go on while git makes one. */
export async function scanSources(top: string, copying: Copying): Promise<Source[]> {
  const ownFiles = realPathOrSame(copying.home);
  const isLeftOut = (path: string) => path === ownFiles || copying.withholds?.(path);
  const sources: Source[] = [];
  for (const entry of copying.entries.map((typed) => locate(typed, top, copying))) {
    const real = realPathOrSame(join(top, entry));
    const tree = await scan(real, isLeftOut).catch(explainedFor(entry, copying));
    if (tree) sources.push({ entry, real, tree, version: versionOf(tree) });
  }
  return sources;
}

async function bring(checkout: Checkout, { entry, real, tree, version }: Source, copying: Copying): Promise<void> {
  const { stock, stateFolder, signal } = copying;
  const target = join(checkout.record.path, entry);
  if (!staysInside(dirname(target), checkout.record.path)) {
    throw cannotTake(entry, 'in the branch, a link on the way to it leads out of the worktree. Take it off the list.');
  }
  const isLarge = isDirectory(tree) && effortOf(tree) >= WORTH_A_SPARE;
  const spare = isLarge && (await stock.awaitSpare(version, signal));
  if (!spare || !(await stock.take(spare, target))) {
    await requireRoom(checkout, tree.bytes, `a copy of ${real}`, copying);
    await copyTree(tree, real, target, copying, LANES);
  }
  if (isLarge) stock.prepareSpare({ source: real, version }, real, stateFolder, tree);
}

/** A file that the branch has is left as the branch has it. What is added is never committed. */
export async function copyInto(checkout: Checkout, sources: Source[], copying: Copying): Promise<Pointer[]> {
  const { record, git } = checkout;
  const paths = sources.map(({ entry }) => entry);
  const pointers: Pointer[] = [];
  for (const source of sources) {
    const { entry, tree } = source;
    await bring(checkout, source, copying).catch(explainedFor(entry, copying));
    walk(tree, join(record.path, entry), (each, file) => {
      if (isLink(each) || PATH_FILE.test(each.name || entry)) pointers.push({ entry, file });
    });
  }
  if (paths.length > 0)
    checkout.save({ copied: await git.fields(['ls-files', '--others', '--directory', '--', ...paths]) });
  const isCopied = checkout.copiedTest();
  return pointers.filter(({ file }) => isCopied(asListed(relative(record.path, file))));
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
