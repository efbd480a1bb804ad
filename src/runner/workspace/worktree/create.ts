// A new worktree, and all that it needs beyond its commit's files before anything can work in it.
import { existsSync, lstatSync, renameSync } from 'node:fs';
import { filtersOf, shareKeys, trustCommand } from '../git/filters.ts';
import { Git } from '../git/git.ts';
import { onDisk } from '../git/paths.ts';
import { type Repository, withRepositoryLock } from '../git/repository.ts';
import { Checkout } from './checkout.ts';
import { removeWorktree } from './clean-up.ts';
import { type Copying, copyInto, pointerWarnings, type Source, scanSources } from './copy.ts';
import { readRecord, type WorktreeRecord, writeRecord } from './records.ts';
import { ReusableSetup, type SetupReuse } from './setup-reuse.ts';
import { fillSubmodules } from './submodules.ts';

export interface Preparation extends Copying {
  repository: Repository;
  /** Runs in a new worktree, once it has its files. */
  setUp(path: string): Promise<void>;
  /** Without one, nobody need look at what it has left, which takes six git commands. */
  hasSetup: boolean;
  /** Set where an earlier worktree's result may stand in for `setUp`. */
  reuse?: SetupReuse;
  warn(warning: string): void;
}

type Site = Pick<Preparation, 'repository' | 'warn'>;

/** Gives a worktree the filters that the owner trusts today. */
export function withFilters(record: WorktreeRecord, { repository, warn }: Site): Checkout {
  const { host } = repository.git;
  if (host.filters) shareKeys(record.commonDir, record.gitDir);
  return new Checkout({ ...record, trustedFilters: host.filters }, host, warn);
}

/** An empty worktree, in place of whatever is left of an earlier worktree. The caller holds it. */
export async function createWorktree(
  place: Pick<WorktreeRecord, 'path' | 'branch' | 'base' | 'target' | 'jobId'>,
  preparation: Site,
): Promise<Checkout> {
  const { path, base } = place;
  const { commonDir, git } = preparation.repository;
  const earlier = readRecord(path);
  if (earlier?.state === 'preparing') await removeWorktree(earlier);
  if (existsSync(path)) {
    const aside = `${path}.old-${Date.now()}`;
    renameSync(path, aside);
    preparation.warn(
      `The repository no longer knew the job's worktree, so it got a new one. The old files are in ${aside}.`,
    );
  }
  const record = await withRepositoryLock(commonDir, async () => {
    // Twice forced, it takes the place of a worktree that was deleted by hand or never finished.
    await git.run(['worktree', 'add', '--force', '--force', '--detach', '--no-checkout', path, base]);
    const gitDir = await new Git(path, git.host).run(['rev-parse', '--absolute-git-dir']);
    return writeRecord({ ...place, commonDir, gitDir, copied: [], state: 'preparing' });
  });
  return withFilters(record, preparation);
}

export async function prepare(
  checkout: Checkout,
  preparation: Preparation,
  scanning?: Promise<Source[]>,
): Promise<void> {
  const { repository, reuse, warn } = preparation;
  const { path } = checkout.record;
  const { run, unrun } = await filtersOf(checkout.git);
  if (unrun.length > 0) {
    warn(
      `The runner did not run the filter ${unrun.join(', ')}, which the repository's own config sets. Files that use it are as git stores them, and none of them can be committed. To trust it: ${trustCommand(repository.top)}`,
    );
  }
  await fillSubmodules(checkout.git, repository.top, preparation);
  const sources = await (scanning ?? scanSources(repository.top, preparation));
  const pointers = await copyInto(checkout, sources, preparation);
  const versions = Object.fromEntries(sources.map(({ entry, version }) => [entry, version]));
  await (reuse ? new ReusableSetup(checkout, preparation, reuse).run(versions) : preparation.setUp(path));
  const added = preparation.hasSetup ? await checkout.untracked() : [];
  // A link is not ignored by the rule for the folder that it stands in for, such as `node_modules/`.
  const links = added.filter((each) => lstatSync(onDisk(path, each)).isSymbolicLink());
  checkout.save({ copied: [...checkout.record.copied, ...links], filtersRun: run });
  for (const warning of pointerWarnings(pointers, repository.top, path)) warn(warning);
}
