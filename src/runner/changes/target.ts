// The branch that changes land on. It is the owner's, and may be checked out with their uncommitted work beside it.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage } from '../errors.ts';
import { readOptionalText } from '../files.ts';
import { filtersOf, trustCommand } from '../workspace/git/filters.ts';
import { Git } from '../workspace/git/git.ts';
import { GitError } from '../workspace/git/launch.ts';
import { named, onDisk } from '../workspace/git/paths.ts';
import { checkedOutAt, operationIn, type Repository, withRepositoryLock } from '../workspace/git/repository.ts';
import { isFolder } from '../workspace/roots.ts';
import { readRecord } from '../workspace/worktree/records.ts';

/** An editor's git holds a lock for a moment, and the git of a runner that was killed for a little longer. */
const LOCK_TRIES = 25;
const LOCK_WAIT_MS = 200;

/** Only a person can clear the way. The message says how. */
export class Blocked extends Error {}

/** Why the files of the target's checkout could not follow from one commit to the other, if so. */
export type InTheWay = (from: string, to: string) => Promise<string | undefined>;

export type LandingTarget = Pick<Target, 'name' | 'tip' | 'lookAtCheckout' | 'move'>;

const foldersAbove = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

export class Target {
  private readonly ref: string;

  constructor(
    private readonly repository: Repository,
    readonly name: string,
  ) {
    this.ref = `refs/heads/${name}`;
  }

  async tip(): Promise<string> {
    const { git, top } = this.repository;
    const tip = await git.commitOf(this.ref);
    if (tip) return tip;
    throw new Blocked(`${top} has no branch ${this.name}. Create it there, or land the change with --into BRANCH.`);
  }

  /** One look at the target's checkout, for all the changes of a batch. */
  async lookAtCheckout(): Promise<InTheWay> {
    const git = await this.checkout();
    if (!git) return async () => undefined;
    const unlike = async (commit: string) => new Set(await git.editedSince(commit));
    const isFile = (path: string) =>
      existsSync(onDisk(git.folder, path)) && !lstatSync(onDisk(git.folder, path)).isDirectory();
    const [edited, { unrun }] = await Promise.all([unlike('HEAD'), filtersOf(git)]);
    return async (from, to) => {
      const fields = await git.fields(['diff-tree', '-r', '--name-status', from, to]);
      const changed = fields.filter((_, index) => index % 2 === 1);
      const added = new Set(changed.filter((_, index) => fields[index * 2] === 'A'));
      const overwritten = changed.filter((path) => edited.has(path) || (added.has(path) && isFile(path)));
      const folders = [...new Set([...added].flatMap(foldersAbove))];
      const differing = overwritten.length > 0 ? await unlike(to) : new Set();
      const inTheWay = [
        ...overwritten.filter((path) => differing.has(path)),
        ...folders.filter((path) => isFile(path) && !changed.includes(path)),
      ];
      if (inTheWay.length > 0) {
        return `Your uncommitted work in ${git.folder} is in the way: ${named(inTheWay)}. Commit it or move it aside, then land again.`;
      }
      const filters = await git.attribute('filter', unrun.length > 0 ? changed : []);
      const filter = [...filters.values()].find((name) => unrun.includes(name));
      return (
        filter &&
        `Its files need the filter ${filter}. Trust that, then land again: ${trustCommand(this.repository.top)}`
      );
    };
  }

  /** False if the target is no longer at `from`. Where it is checked out, the files follow as in a fast-forward. */
  async move(from: string, to: string): Promise<boolean> {
    const git = await this.checkout();
    try {
      if (git) return await this.fastForward(git, from, to);
      await this.repository.git.moveRef(this.ref, to, from);
      return true;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if ((await this.tip()) !== from) return false;
      const place = git?.folder ?? this.repository.top;
      throw new Blocked(
        `${this.name} could not be moved in ${place}. Put that right there, then land again. Git said: ${error.message}`,
      );
    }
  }

  private async fastForward(git: Git, from: string, to: string): Promise<boolean> {
    // A fast-forward moves whichever branch is checked out, from wherever that is.
    if ((await git.run(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'])) !== `${from}\n${this.ref}`) return false;
    try {
      await git.run(['merge', '--quiet', '--ff-only', '--no-overwrite-ignore', '--no-stat', to], {
        settings: [[`branch.${this.name}.mergeOptions`, '']],
        variables: { GIT_REFLOG_ACTION: 'bifrost land' },
      });
      return true;
    } catch (error) {
      // Another git came between. The next look waits for it.
      if (errorMessage(error).includes('index.lock')) return false;
      throw error;
    }
  }

  private async awaitIndex(gitDir: string, folder: string): Promise<void> {
    const lock = join(gitDir, 'index.lock');
    for (let tries = 0; existsSync(lock); tries++) {
      if (tries === LOCK_TRIES) {
        throw new Blocked(
          `A git command is running in ${folder}, or was cut short there. If none is running, delete ${lock}. Use git status to find any files that it left half changed, put those back, and land again.`,
        );
      }
      await sleep(LOCK_WAIT_MS);
    }
  }

  /** A rebase or a bisection leaves HEAD detached, and comes back to the branch as it was. */
  private refuseIfLeftForNow(): void {
    const { commonDir, top } = this.repository;
    const linked = join(commonDir, 'worktrees');
    for (const gitDir of [
      commonDir,
      ...(isFolder(linked) ? readdirSync(linked).map((name) => join(linked, name)) : []),
    ]) {
      const files = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];
      if (!files.some((file) => [this.ref, this.name].includes(readOptionalText(join(gitDir, file))?.trim() ?? '')))
        continue;
      this.refuseOperation(gitDir, readOptionalText(join(gitDir, 'gitdir'))?.replace(/.\.git\s*$/, '') ?? top);
    }
  }

  private refuseOperation(gitDir: string, folder: string): void {
    const operation = operationIn(gitDir);
    if (!operation) return;
    throw new Blocked(
      `A git ${operation.command} is under way on ${this.name} in ${folder}. Finish or abort it, then land again.`,
    );
  }

  /** Git where the target is checked out. It is not put on record: cut short, it would leave the owner's files half changed. */
  private async checkout(): Promise<Git | undefined> {
    const { repository, name } = this;
    this.refuseIfLeftForNow();
    const folder = await withRepositoryLock(repository.commonDir, () => checkedOutAt(repository, name));
    if (!folder || !isFolder(folder)) return undefined;
    if (readRecord(folder)) throw new Blocked(`A job is working on ${name}. Land again once it has ended.`);
    const host = { ...repository.git.host, stateFolder: undefined };
    const gitDir = await new Git(folder, host).run(['rev-parse', '--absolute-git-dir']);
    this.refuseOperation(gitDir, folder);
    await this.awaitIndex(gitDir, folder);
    return new Git(folder, host, gitDir);
  }
}
