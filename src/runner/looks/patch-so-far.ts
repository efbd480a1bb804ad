// What a job has changed so far, while its agent may be at work. The index is a copy and new objects go beside it,
// so the repository is only read.
import { cpSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isInside } from '../../protocol/folders.ts';
import type { Look } from '../../protocol/look.ts';
import { withClosingNote } from '../../protocol/patch.ts';
import { repositoryAt } from '../attempt/project.ts';
import type { Owner } from '../owner/owner.ts';
import { Refusal } from '../refusal.ts';
import { resolveFolder } from '../workspace/folder.ts';
import { filtersOf } from '../workspace/git/filters.ts';
import { Git } from '../workspace/git/git.ts';
import { named, onDisk, readable } from '../workspace/git/paths.ts';
import type { Setting } from '../workspace/git/variables.ts';
import { Checkout } from '../workspace/worktree/checkout.ts';
import { diffBase, patchOf } from '../workspace/worktree/patch.ts';
import { allRecords } from '../workspace/worktree/records.ts';

/** A larger file is not even read. */
const FILE_BYTES = 16 * 2 ** 20;

interface Place {
  git: Git;
  gitDir: string;
  commonDir: string;
  /** What the changes are measured against. */
  base: string;
  /** Whether a path that differs from `base` is the job's doing. */
  isJobs(path: string): boolean;
  note?: string;
}

function statOf({ folder }: Git, path: string) {
  try {
    return lstatSync(onDisk(folder, path));
  } catch {
    return undefined;
  }
}

async function worktreeOf({ folder }: Look, { home, environment }: Owner): Promise<Place> {
  const record = allRecords(home).find(({ path }) => isInside(folder, path));
  if (!record || record.state === 'preparing') throw new Error('Its worktree is not on its runner at the moment.');
  const checkout = new Checkout(record, { environment });
  const { git, lastCommit } = checkout;
  const isCopied = checkout.copiedTest();
  const base = await diffBase(checkout, (await git.commitOf('HEAD')) ?? lastCommit);
  return { ...record, git, base, isJobs: (path) => !isCopied(path) };
}

/** The folder is its owner's too, so files that they had there before the job, and Bifrost's own, stay unseen. */
async function plainFolderOf(look: Look, owner: Owner): Promise<Place> {
  const folder = resolveFolder({ folder: look.folder, payload: {} }, owner.roots, owner.home, false);
  const { git, commonDir } = await repositoryAt(folder, owner, { environment: owner.environment }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    throw new Error(
      `Its folder ${folder} is in no git repository of its own, so nothing tells what has changed there.`,
    );
  });
  const hidden = [...owner.protectedPaths(), ...owner.tokenPaths()];
  return {
    git,
    commonDir,
    gitDir: await git.run(['rev-parse', '--absolute-git-dir']),
    base: (await git.commitOf('HEAD')) ?? (await git.run(['hash-object', '-t', 'tree', '--stdin'])),
    isJobs(path) {
      const file = join(git.folder, readable(path));
      const isTouched = (statOf(git, path)?.ctimeMs ?? Infinity) >= look.startedAt;
      return isTouched && isInside(file, folder) && !hidden.some((each) => isInside(file, each));
    },
    note: `The job has no worktree. These are the uncommitted changes in ${folder} to files touched since it began, whoever made them.`,
  };
}

/** Makes the draft's index hold the job's files. Gives those that it cannot show. */
async function stage(draft: Git, { base, isJobs }: Place, signal: AbortSignal): Promise<string[]> {
  const filters = await filtersOf(draft);
  const options = { signal, settings: [...filters.required, ['core.splitIndex', 'false'] satisfies Setting] };
  const list = async (...args: string[]) =>
    (await draft.fields(args, options)).filter((path) => !path.endsWith('/') && isJobs(path));
  const changed = (filter: string) =>
    list('diff-index', '--name-only', '--ignore-submodules=all', `--diff-filter=${filter}`, base);
  const gone = await changed('D');
  const files = [...(await changed('d')), ...(await list('ls-files', '--others', '--exclude-standard'))];
  const filtered = await draft.attribute('filter', files);
  // Without its filter, a file that git stores encrypted would be shown in the clear.
  const lacksFilter = (path: string) => filtered.has(path) && !filters.run.includes(filtered.get(path) ?? '');
  const unshown = new Set(files.filter((path) => lacksFilter(path) || (statOf(draft, path)?.size ?? 0) > FILE_BYTES));
  const present = files.filter((path) => !unshown.has(path));
  await draft.run(['read-tree', '--reset', '-i', base], options);
  await draft.fieldsFor(gone, ['update-index', '--force-remove', '--stdin'], options);
  await draft.fieldsFor(present, ['update-index', '--add', '--remove', '--replace', '--stdin'], options);
  return [...unshown];
}

/** `look.startedAt` is on this machine's clock. Rejects with the reason why there is no patch. */
export async function patchSoFar(look: Look, owner: Owner, signal: AbortSignal): Promise<string> {
  const place = await (look.inWorktree ? worktreeOf : plainFolderOf)(look, owner);
  const { git, gitDir, commonDir, base } = place;
  const scratch = await mkdtemp(join(tmpdir(), 'bifrost-look-'));
  try {
    const [index, objects] = [join(scratch, 'index'), join(scratch, 'objects')];
    // Git takes a file that is as young as the index for possibly changed.
    if (existsSync(join(gitDir, 'index'))) cpSync(join(gitDir, 'index'), index, { preserveTimestamps: true });
    mkdirSync(objects);
    const draft = new Git(git.folder, git.host, gitDir, index, { objects, beside: join(commonDir, 'objects') });
    const unshown = await stage(draft, place, signal);
    const { patch } = await patchOf(draft, base, await draft.run(['write-tree']), `They are in ${git.folder}.`);
    const left = unshown.length > 0 && `Not shown, being very large or under a git filter: ${named(unshown)}.`;
    return withClosingNote(patch, [place.note, left].filter(Boolean).join(' '));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
