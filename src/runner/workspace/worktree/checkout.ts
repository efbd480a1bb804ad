// The files of one worktree. It is all plumbing: `git add` and `git status` would run git inside any repository that an
// agent has left there, under that repository's config.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCommit } from '../git/commits.ts';
import { Git, type GitHost } from '../git/git.ts';
import { onDisk } from '../git/paths.ts';
import { operationIn } from '../git/repository.ts';
import { type WorktreeRecord, writeRecord } from './records.ts';

export class Checkout {
  readonly git: Git;

  constructor(
    public record: WorktreeRecord,
    host: GitHost,
    readonly warn: (warning: string) => void = () => {},
  ) {
    this.git = new Git(record.path, { ...host, filters: record.trustedFilters }, record.gitDir);
  }

  get ref(): string {
    return `refs/heads/${this.record.branch}`;
  }

  get lastCommit(): string {
    return this.record.commit ?? this.record.base;
  }

  save(changes: Partial<WorktreeRecord>): void {
    this.record = writeRecord({ ...this.record, ...changes });
  }

  /** Tells what was copied in, or lies in a folder that was. */
  copiedTest(): (path: string) => boolean {
    const copied = new Set(this.record.copied);
    return (path) =>
      copied.has(path) || [...path.matchAll(/\//g)].some(({ index }) => copied.has(path.slice(0, index + 1)));
  }

  /** What git neither holds nor ignores, less the copied. A repository of its own is one path, ending with a slash. */
  async untracked(git = this.git): Promise<string[]> {
    const isCopied = this.copiedTest();
    return (await git.fields(['ls-files', '--others', '--exclude-standard'])).filter((path) => !isCopied(path));
  }

  /** Whether a branch or a mark keeps HEAD, so that it outlives the worktree. */
  async isHeadKept(): Promise<boolean> {
    const refs = ['refs/heads', 'refs/remotes', 'refs/bifrost'];
    return (await this.git.run(['for-each-ref', '--count=1', '--contains=HEAD', ...refs])) !== '';
  }

  /** The newest commits of the target, here and on remotes, that these commits contain. */
  async mergedFromTarget(commits: string[]): Promise<string[]> {
    const { git, record } = this;
    if (!record.target || record.target === record.branch) return [];
    const refs = [`refs/heads/${record.target}`, `refs/remotes/*/${record.target}`];
    const tips = new Set(await git.lines(['for-each-ref', '--format=%(objectname)', ...refs]));
    const bases = await Promise.all([...tips].map((tip) => git.ask(['merge-base', tip, ...commits])));
    return bases.filter((base) => base !== undefined);
  }

  /** Git lets a branch be checked out in one place only, and its reviewer will want it. */
  async detach(commit: string): Promise<void> {
    await this.git.run(['update-ref', '--no-deref', 'HEAD', commit]);
  }

  /** Puts the branch at `commit` and HEAD on the branch, whatever either was. It leaves the files alone. */
  async attach(commit: string, tip: string | undefined): Promise<void> {
    if (commit !== tip) await this.git.moveRef(this.ref, commit, tip);
    await this.git.run(['symbolic-ref', 'HEAD', this.ref]);
  }

  /** Forgets a merge, cherry-pick or revert that was under way. */
  async endOperation(): Promise<void> {
    if (operationIn(this.record.gitDir)) await this.git.run(['cherry-pick', '--quit']);
  }

  /** Begins a merge into HEAD, and gives the paths that conflict. */
  async startMerge(commit: string): Promise<string[]> {
    try {
      await this.git.run(['merge', '--quiet', '--ff', '--no-commit', '--no-stat', commit]);
      return [];
    } catch (error) {
      const conflicts = (await this.git.entries()).flatMap(({ stage, path }) => (stage === '0' ? [] : path));
      if (conflicts.length === 0) throw error;
      return [...new Set(conflicts)];
    }
  }

  /** Merges into HEAD, which is detached. If paths conflict it gives those, and all is as it was. */
  async merge(commit: string, message: string): Promise<string[]> {
    const { git } = this;
    const conflicts = await this.startMerge(commit);
    if (conflicts.length > 0) await git.run(['merge', '--abort']);
    else if (operationIn(this.record.gitDir)) {
      const merged = { tree: await git.run(['write-tree']), parents: ['HEAD', commit], message: `${message}\n` };
      await this.detach(await createCommit(git, merged, this.warn));
      await this.endOperation();
    }
    return conflicts;
  }

  async changesSince(commit: string): Promise<string[]> {
    return [...(await this.git.editedSince(commit)), ...(await this.untracked())];
  }

  /** Gives the files of `commit`, but for ignored, copied and `spared` ones. Says whether any had to change. */
  async resetFiles(commit: string, spared = this.record.leftOut ?? []): Promise<boolean> {
    const { git } = this;
    const changed = (await this.changesSince(commit)).filter((path) => !spared.includes(path));
    // First, so that it is this commit's `.gitignore` that says what may stay.
    await git.run(['read-tree', '--reset', '-u', commit]);
    const added = (await this.untracked()).filter((path) => !spared.includes(path));
    for (const path of added) rmSync(onDisk(this.record.path, path), { recursive: true, force: true });
    await this.endOperation();
    return changed.length + added.length > 0;
  }

  /** Whatever ran here is dead by now, so its locks are stale. */
  repair(): void {
    const { path, gitDir, commonDir } = this.record;
    for (const file of [join(gitDir, 'index'), join(gitDir, 'HEAD'), join(commonDir, this.ref)]) {
      if (existsSync(`${file}.lock`)) rmSync(`${file}.lock`);
    }
    rmSync(join(path, '.git'), { recursive: true, force: true });
    writeFileSync(join(path, '.git'), `gitdir: ${gitDir}\n`);
  }
}
