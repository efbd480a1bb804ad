// Gives a worktree what its setup made in an earlier one, while nothing that the setup depends on has changed.
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { quoted } from '../../../protocol/fields.ts';
import { sizeText } from '../../../protocol/file-rules.ts';
import { isInside } from '../../../protocol/folders.ts';
import { shellWord } from '../../../protocol/text.ts';
import { errorMessage } from '../../errors.ts';
import { realPathOrSame, removeAll } from '../../files.ts';
import { readable } from '../git/paths.ts';
import { filesIn, type Item } from '../prepared/items.ts';
import { copyTree, LANES, runTool } from '../prepared/transfer.ts';
import { difference, isLink, scan, type Tree, walk } from '../prepared/tree.ts';
import type { Checkout } from './checkout.ts';
import type { Preparation } from './create.ts';
import { linkLeadsOut } from './links.ts';
import { requireRoom } from './room.ts';

/** The owner's word that a setup's result depends on nothing of the repository but `needs`. */
export interface SetupReuse {
  command: string;
  /** The root whose options name it. */
  root: string;
  /** Where it runs, in the owner's checkout. */
  folder: string;
  /** Files, folders or patterns, from that folder. */
  needs: string[];
  environment: Record<string, string>;
  note(text: string): void;
}

/** Why the result cannot serve another job, to follow "since". */
class NotReusable extends Error {}

export class ReusableSetup {
  private readonly worktree: string;

  constructor(
    private readonly checkout: Checkout,
    private readonly preparation: Preparation,
    private readonly reuse: SetupReuse,
  ) {
    this.worktree = checkout.record.path;
  }

  /** `copied` has the version of each copied path, since a setup may read those too. */
  async run(copied: Record<string, string>): Promise<void> {
    const { preparation, worktree } = this;
    const version = await this.orWarn(() => this.version(copied));
    if (version && (await this.restore(version))) return;
    const before = version && (await this.isOwnersCode()) ? await this.orWarn(() => scan(worktree)) : undefined;
    await preparation.setUp(worktree);
    // Before any agent has been in the worktree.
    if (version && before) await this.orWarn(() => this.keep(version, before));
  }

  private async version(copied: Record<string, string>): Promise<string> {
    const { command, folder, needs, environment } = this.reuse;
    const { top } = this.preparation.repository;
    const lists = needs.map(async (need) => {
      const path = relative(top, resolve(folder, need)) || '.';
      const variables = { GIT_LITERAL_PATHSPECS: '0' };
      const files = await this.checkout.git.fields(['ls-files', '--stage', '--', path], { variables });
      const isCopied = Object.keys(copied).some((each) => isInside(join(top, path), join(top, each)));
      if (files.length > 0 || isCopied) return files;
      throw new NotReusable(`--setup-needs names ${quoted(need)}, which is neither in the job's commit nor copied`);
    });
    const { trustedFilters } = this.checkout.record;
    const variables = Object.entries(environment).sort();
    const all = [command, folder, await Promise.all(lists), copied, trustedFilters, variables, process.version];
    return createHash('sha256').update(JSON.stringify(all)).digest('hex');
  }

  /** A setup runs the repository's scripts. What it makes of an agent's commit is that agent's writing. */
  private async isOwnersCode(): Promise<boolean> {
    const { git } = this.preparation.repository;
    const commit = await this.checkout.git.run(['rev-parse', 'HEAD']);
    return (await git.contains('HEAD', commit)) || git.contains('@{upstream}', commit);
  }

  private async restore(version: string): Promise<boolean> {
    const { checkout, preparation, worktree } = this;
    const { stock, signal } = preparation;
    const original = stock.find('original', version);
    if (!original?.paths?.every((path) => this.isVacant(path))) return false;
    const spare = await stock.awaitSpare(version, signal);
    const isMoved = spare && (await stock.take(spare, worktree));
    if (!isMoved) {
      await requireRoom(checkout, original.bytes, 'what its setup makes', preparation);
      if (!(await this.copyOriginal(original))) return false;
    }
    const { command, needs, note } = this.reuse;
    note(`The setup ${quoted(command)} was not run again, since ${needs.join(', ')} did not change.`);
    this.prepareSpare(original);
    return true;
  }

  /** The job's commit may have a file there, or have dropped the folder around it. */
  private isVacant(path: string): boolean {
    const folder = dirname(join(this.worktree, path));
    const isRealFolder = realPathOrSame(folder) === folder && existsSync(`${folder}/`);
    return isRealFolder && !lstatSync(join(this.worktree, path), { throwIfNoEntry: false });
  }

  /** The original may be removed at any moment. Then the worktree is left as it was, for the setup itself. */
  private async copyOriginal(original: Item): Promise<boolean> {
    const { preparation, worktree } = this;
    const files = filesIn(original.path);
    try {
      const tree = await scan(files);
      if (tree) await copyTree(tree, files, worktree, preparation, LANES);
    } catch (error) {
      if (existsSync(files)) throw error;
    }
    if (existsSync(files)) return true;
    for (const path of original.paths ?? []) await removeAll(join(worktree, path));
    return false;
  }

  private async keep(version: string, before: Tree): Promise<void> {
    const { preparation, worktree, reuse } = this;
    const { stock } = preparation;
    const after = await scan(worktree);
    if (!after || stock.find('original', version)) return;
    const { added, changed, tree } = difference(before, after);
    await this.requireUnchanged(changed);
    if (added.length === 0) throw new NotReusable('it adds nothing to the worktree');
    await this.requireMovable(tree, added);
    const wanted = { role: 'original', source: reuse.folder, setup: reuse.command, version, paths: added } as const;
    const original = await stock.add(wanted, tree, worktree, preparation, LANES);
    if (original) return this.prepareSpare(original);
    throw new NotReusable(`its ${sizeText(tree.bytes)} are more than BIFROST_PREPARED_MB or the disk has room for`);
  }

  /** A file of the commit may have been written again as it was, as `npm install` does with its lock file. */
  private async requireUnchanged(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const { git } = this.checkout;
    const [tracked, edited] = [await git.fields(['ls-files']), await git.editedSince('HEAD')];
    const [isTracked, isEdited] = [new Set(tracked.map(readable)), new Set(edited.map(readable))];
    const changed = paths.find((path) => !isTracked.has(path) || isEdited.has(path));
    if (changed) throw new NotReusable(`it changes ${changed}, which was there before it`);
  }

  /** What names this worktree or job, or links to a place outside, would be shared with the next job. */
  private async requireMovable(tree: Tree, added: string[]): Promise<void> {
    const { worktree } = this;
    walk(tree, '.', (entry, path) => {
      const target = isLink(entry) ? readlinkSync(join(worktree, path)) : '.';
      if (linkLeadsOut(path, target)) throw new NotReusable(`it makes ${path}, a link to ${target}`);
    });
    const names = [basename(worktree), this.checkout.record.jobId].flatMap((name) => ['-e', name]);
    const tops = added.map((path) => join(worktree, path)).filter((path) => !lstatSync(path).isSymbolicLink());
    const found = tops.length > 0 ? await runTool(['grep', '-rlF', ...names, ...tops], this.preparation, 1) : '';
    const file = found.trim().split('\n').at(-1);
    if (file) throw new NotReusable(`it writes the worktree's path or the job's id into ${relative(worktree, file)}`);
  }

  private prepareSpare({ path, source, setup, version }: Item): void {
    const { stock, stateFolder } = this.preparation;
    stock.prepareSpare({ source, setup, version }, filesIn(path), stateFolder);
  }

  /** The job itself needs none of this, so it goes on. */
  private async orWarn<Result>(step: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await step();
    } catch (error) {
      this.preparation.signal.throwIfAborted();
      const why =
        error instanceof NotReusable ? error.message : `its result could not be kept (${errorMessage(error)})`;
      this.preparation.warn(
        `Each job runs the setup ${quoted(this.reuse.command)} in full, since ${why}. Change that, or stop asking for reuse: bifrost root add ${shellWord(this.reuse.root)} --setup-needs ""`,
      );
      return undefined;
    }
  }
}
