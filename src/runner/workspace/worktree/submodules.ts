// A worktree's submodules are clones of their own, worked on by the runner's own git. `git submodule update` would obey
// their config, which an agent may have written.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../protocol/text.ts';
import { errorMessage } from '../../errors.ts';
import { realPathOrSame } from '../../files.ts';
import { Git, type IndexEntry } from '../git/git.ts';
import { readable } from '../git/paths.ts';
import { isFolderUrl, reach } from '../git/remote.ts';
import { isFolder } from '../roots.ts';
import { staysInside } from './links.ts';

export const GITLINK = '160000';

/** Where the runner last put a submodule. One that is still there has no say in the next commit. */
const FILLED = 'refs/bifrost/filled';

const gitlinks = (git: Git, entries: IndexEntry[]) =>
  entries
    .filter(({ mode }) => mode === GITLINK)
    .map((entry) => ({ ...entry, folder: join(git.folder, readable(entry.path)) }))
    .filter(({ folder }) => isFolder(folder) && staysInside(folder, git.folder));

const gitIn = ({ host }: Git, folder: string): Git | undefined =>
  existsSync(join(folder, '.git')) ? new Git(folder, { ...host, filters: [] }, join(folder, '.git')) : undefined;

interface SubmoduleState {
  hasMoved: boolean;
  isEdited: boolean;
  /** Its HEAD is a commit that nobody else has. */
  hasOwnCommits: boolean;
}

async function stateOf(outer: Git, folder: string): Promise<SubmoduleState> {
  const git = gitIn(outer, folder);
  const head = await git?.commitOf('HEAD');
  const hasFiles = readdirSync(folder).some((name) => name !== '.git');
  if (!git || !head) return { hasMoved: false, isEdited: hasFiles, hasOwnCommits: false };
  const [filled, changed, added, own, inner] = await Promise.all([
    git.commitOf(FILLED),
    git.editedSince('HEAD'),
    git.run(['ls-files', '--others', '--exclude-standard']),
    git.run(['rev-list', '-1', 'HEAD', '--not', '--remotes', '--glob=refs/bifrost']),
    submoduleStates(git, await git.entries()),
  ]);
  const isEdited = changed.length > 0 || added !== '' || inner.some((state) => state.isEdited || state.hasMoved);
  return { hasMoved: head !== filled, isEdited, hasOwnCommits: own !== '' };
}

export async function submoduleStates(git: Git, entries: IndexEntry[]): Promise<(SubmoduleState & { path: string })[]> {
  return Promise.all(
    gitlinks(git, entries).map(async ({ path, folder }) => ({ path, ...(await stateOf(git, folder)) })),
  );
}

interface Filling {
  /** Whether the runner's owner lets a job have this real path. */
  allows(path: string): boolean;
  signal: AbortSignal;
  warn(warning: string): void;
}

/** What `.gitmodules` says of a path. Without that, no clone could fill it. */
export async function listingOf(git: Git, path: string) {
  const listed = (await git.ask(['config', '--file', '.gitmodules', '--list', '-z']))?.split('\0') ?? [];
  const section = listed.find((entry) => entry.endsWith(`.path\n${path}`))?.slice(0, -`.path\n${path}`.length);
  return section ? { section, isUpdated: !listed.includes(`${section}.update\nnone`) } : undefined;
}

async function urlOf(git: Git, path: string): Promise<string | undefined> {
  const listing = await listingOf(git, path);
  if (!listing?.isUpdated) return undefined;
  // It resolves a relative URL, and keeps one that the user has set.
  await git.run(['submodule', '--quiet', 'init', '--', path]);
  return git.ask(['config', '--get', `${listing.section}.url`]);
}

/** From the user's own copy if that has the commit, which needs no network and no password. */
async function sourceOf(git: Git, url: string, original: string, commit: string, { allows }: Filling) {
  if (allows(realPathOrSame(original)) && (await gitIn(git, original)?.commitOf(commit))) return original;
  if (!isFolderUrl(url) || allows(realPathOrSame(url.replace(/^file:\/\//, '')))) return url;
  const setting = (await git.config()).findLast((each) => each.key === 'protocol.file.allow' && !each.isRepositorys);
  if (setting?.value === 'always') return url;
  throw new Error(`${url} is outside this runner's roots`);
}

/** Brings each submodule to the commit that the index gives it, unless an agent has worked in it. */
export async function fillSubmodules(git: Git, original: string, filling: Filling): Promise<void> {
  if (!existsSync(join(git.folder, '.gitmodules'))) return;
  for (const { path, id, folder } of gitlinks(git, await git.entries())) {
    const ownCopy = join(original, readable(path));
    try {
      const { isEdited, hasOwnCommits } = await stateOf(git, folder);
      const url = isEdited || hasOwnCommits ? undefined : await urlOf(git, readable(path));
      if (!url) continue;
      const inner = new Git(folder, { ...git.host, filters: [] }, join(folder, '.git'));
      if (!gitIn(git, folder)) {
        await new Git(folder, inner.host).run(['init', '--quiet']);
        await inner.run(['remote', 'add', '--', 'origin', url]);
      }
      if (!(await inner.commitOf(id))) {
        const fetch = ['fetch', '--quiet', '--update-shallow', '--no-recurse-submodules', '--'];
        const source = await sourceOf(git, url, ownCopy, id, filling);
        await reach(inner, [...fetch, source, id, '+refs/heads/*:refs/remotes/origin/*'], filling.signal);
      }
      await inner.run(['read-tree', '--reset', '-u', id]);
      for (const ref of [FILLED, 'HEAD']) await inner.run(['update-ref', '--no-deref', ref, id]);
      await fillSubmodules(inner, ownCopy, filling);
    } catch (error) {
      filling.signal.throwIfAborted();
      const command = `git -C ${shellWord(original)} submodule update --init --recursive`;
      filling.warn(
        `The submodule ${readable(path)} could not be filled. On the runner's machine, run: ${command}\nThe cause: ${errorMessage(error)}`,
      );
    }
  }
}
