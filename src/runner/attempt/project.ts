// The repository that a job's folder is in, with what the runner's owner has said of it.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { Place } from '../../protocol/change-exchange.ts';
import { quoted } from '../../protocol/fields.ts';
import { isInside } from '../../protocol/folders.ts';
import { shellWord } from '../../protocol/text.ts';
import type { WorktreeOptions } from '../../protocol/work.ts';
import { childEnvironment } from '../agents/environment.ts';
import { realPathOrSame } from '../files.ts';
import type { Owner } from '../owner/owner.ts';
import { Refusal } from '../refusal.ts';
import { cloneOf } from '../workspace/clone.ts';
import { resolveFolder } from '../workspace/folder.ts';
import { Git, type GitHost } from '../workspace/git/git.ts';
import { findRepository, type Repository } from '../workspace/git/repository.ts';
import { clonesFolder, isFolder, isPrivate, scratchRoot } from '../workspace/roots.ts';
import type { Preparation } from '../workspace/worktree/create.ts';
import { staysInside } from '../workspace/worktree/links.ts';
import { hold, letGo, repositoryFolder } from '../workspace/worktree/records.ts';
import type { SetupReuse } from '../workspace/worktree/setup-reuse.ts';
import type { Attempt, TurnSettings } from './context.ts';
import { outputEnding, runScript } from './script.ts';

const SETUP_MS = 30 * 60_000;

/** The setup ran, and did not succeed. */
export class SetupFailure extends Refusal {}

const isAllowed = (path: string, { roots, home }: Owner): boolean =>
  roots.some((root) => isInside(path, root.path)) && !isPrivate(path, home);

/** A root may be one part of a project. A repository that only lies around it, as one of dotfiles does, is not its own. */
async function isRootsOwn({ top, git }: Repository, folder: string, owner: Owner): Promise<boolean> {
  if (isAllowed(top, owner)) return true;
  const homes = [owner.home, owner.environment.HOME ?? homedir()].map(realPathOrSame);
  if (homes.some((home) => isInside(home, top))) return false;
  const roots = owner.roots.flatMap(({ path }) => (isInside(folder, path) ? relative(top, path) : []));
  return roots.length > 0 && Boolean(await git.ask(['ls-tree', 'HEAD', '--', ...roots]));
}

/** The folder that a job's worktree is made from: one of the user's checkout, or the runner's clone. */
export const originalFolder = (place: Place, owner: Owner): string =>
  place.repo
    ? cloneOf(place.repo, owner).folder
    : resolveFolder({ folder: null, payload: place }, owner.roots, owner.home, false);

export async function repositoryAt(folder: string, owner: Owner, host: GitHost): Promise<Repository> {
  if (dirname(folder) === clonesFolder(realPathOrSame(owner.home))) {
    if (!isFolder(folder))
      throw new Refusal('setup', `The clone ${folder} has been deleted, and its branches with it.`);
    return { top: folder, commonDir: join(folder, '.git'), git: new Git(folder, host), isClone: true };
  }
  const repository = await findRepository(folder, host);
  const { top, commonDir } = repository;
  const scratch = realPathOrSame(scratchRoot(owner.home));
  if (isInside(folder, scratch) && !isInside(top, scratch)) {
    const fix = 'Give a cwd that is in a repository, or submit the job without a worktree.';
    throw new Refusal('setup', `The scratch folder is no git repository, so it can have no worktree. ${fix}`);
  }
  if (!(await isRootsOwn(repository, folder, owner))) {
    const fix = `Submit the job without a worktree, or allow it on the runner's machine: bifrost root add ${shellWord(top)}`;
    throw new Refusal(
      'permission',
      `${folder} is part of the git repository ${top}, which is outside this runner's roots. ${fix}`,
    );
  }
  const filters = owner.rootsAround(top).find(({ path }) => path === top)?.trustedFilters;
  return { top, commonDir, git: new Git(top, { ...host, filters }) };
}

/** The worktree's counterpart of a folder of the user's checkout. Git holds no empty folder, so it may need making. */
export function counterpart(folder: string, top: string, worktree: string): string {
  const wanted = join(worktree, relative(top, folder));
  if (!staysInside(wanted, worktree)) {
    throw new Refusal(
      'setup',
      `In the job's branch, ${relative(top, folder)} is a link out of the worktree. Give another cwd.`,
    );
  }
  mkdirSync(wanted, { recursive: true });
  return realPathOrSame(wanted);
}

/** A root's defaults were written for the root, wherever below it the job works. */
function preparingRoot(top: string, folder: string, owner: Owner) {
  const root = owner.rootsAround(folder).find(({ setup, copy }) => setup || copy);
  return { root, rootFolder: root && isInside(root.path, top) ? root.path : top };
}

/** How a worktree is prepared for `settings.folder`: as the job says, or else as its root does. */
export function preparationOf(
  repository: Repository,
  options: Pick<WorktreeOptions, 'setup' | 'copy'>,
  settings: TurnSettings,
  { owner, updater, warn }: Pick<Attempt, 'owner' | 'updater'> & Pick<Preparation, 'warn'>,
  isUntouched = false,
): Preparation {
  const { top } = repository;
  const { folder, signal } = settings;
  const { root, rootFolder } = preparingRoot(top, folder, owner);
  const command = options.setup ?? root?.setup;
  const sandbox = settings.sandbox && ({ ...settings.sandbox, step: isUntouched ? 'setup' : 'later_setup' } as const);
  async function setUp(path: string): Promise<void> {
    if (!command) return;
    const there = { ...settings, sandbox, folder: counterpart(options.setup ? folder : rootFolder, top, path) };
    const result = await runScript({ name: 'setup', command, timeoutMs: SETUP_MS }, there, updater);
    if (!result) throw new Refusal('setup', 'The setup was stopped.');
    if (!result.failure) return;
    const fix = "Correct it, in the job's worktree.setup or the root's --setup, and submit the job again.";
    throw new SetupFailure(
      'setup',
      `The worktree's setup ${quoted(command)} ${result.failure}. ${fix} ${outputEnding(result)}`,
    );
  }
  return {
    ...{ repository, setUp, hasSetup: Boolean(command), signal, warn },
    ...{ home: owner.home, stock: owner.stock, stateFolder: settings.stateFolder },
    entries: [options.copy ?? root?.copy ?? []].flat(),
    folder: options.copy ? folder : rootFolder,
    allows: (path) => isAllowed(path, owner),
    withholds(path) {
      if (path !== sandbox?.envFile) return false;
      warn(
        `${path} is the runner's own .env, so the sandboxed job got no copy of it. Start the runner in another folder, or pass single variables with: bifrost root add ${shellWord(top)} --sandbox-env NAME`,
      );
      return true;
    },
  };
}

/** Only for the root's own setup, in the root's own folder: it is of that line that the owner has named the needs. */
export function setupReuse(
  { top }: Repository,
  options: Pick<WorktreeOptions, 'setup'>,
  settings: TurnSettings,
  { owner, updater }: Attempt,
): SetupReuse | undefined {
  // What a confined setup makes must not run unconfined, and an unconfined one may have seen what a sandbox hides.
  if (settings.sandbox || !owner.stock.isOn) return undefined;
  const { root, rootFolder } = preparingRoot(top, settings.folder, owner);
  if (!root?.setup || !root.setupNeeds) return undefined;
  if (options.setup && (options.setup.trim() !== root.setup || settings.folder !== rootFolder)) return undefined;
  return {
    command: root.setup,
    root: root.path,
    folder: rootFolder,
    needs: root.setupNeeds,
    environment: childEnvironment({ backend: 'shell', environment: settings.environment, folder: rootFolder }),
    note: (text) => updater.output({ type: 'note', text }),
  };
}

export const hasSerialChecks = ({ top }: Repository, owner: Owner): boolean =>
  owner.rootsAround(top).some(({ serialChecks }) => serialChecks);

/** Where the owner has asked for it, a check waits until no other of its repository runs. */
export async function inLineForCheck<Result>(
  repository: Repository,
  { owner, updater }: Pick<Attempt, 'owner' | 'updater'>,
  signal: AbortSignal,
  check: () => Promise<Result>,
): Promise<Result | undefined> {
  if (!hasSerialChecks(repository, owner)) return check();
  const line = join(repositoryFolder(owner.home, repository.commonDir), 'checks');
  const onWait = () => updater.output({ type: 'note', text: 'Waiting for another check of this repository.' });
  try {
    await hold(repository.commonDir, line, signal, onWait);
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
  return check().finally(() => letGo(line));
}
