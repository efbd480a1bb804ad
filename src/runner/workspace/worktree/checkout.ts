// The files of one worktree, and how they become commits. It is all plumbing: `git add` and `git status` would run git
// inside any repository that an agent has left there, under that repository's config.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../agents/turn.ts';
import { Git } from '../git/git.ts';
import type { WorktreeRecord } from './records.ts';

export class Checkout {
  readonly git: Git;
  /** Folders that are repositories of their own, whose files git cannot commit here. Known after `snapshot`. */
  nested: string[] = [];

  constructor(
    public record: WorktreeRecord,
    environment: Environment,
  ) {
    this.git = new Git(record.path, environment, record.gitDir);
  }

  /** Brings the index up to date with the files, less the ignored and the copied, and gives its tree. */
  async snapshot(): Promise<string> {
    const { git } = this;
    const copied = new Set(this.record.copied);
    const isCopied = (path: string) =>
      copied.has(path) || [...path.matchAll(/\//g)].some(({ index }) => copied.has(path.slice(0, index + 1)));
    const changed = (filter: string) =>
      git.paths('diff-files', '--name-only', '--ignore-submodules=dirty', `--diff-filter=${filter}`);
    const stagedCopies = copied.size > 0 ? (await git.paths('ls-files')).filter(isCopied) : [];
    await this.updateIndex(['--force-remove'], [...(await changed('D')), ...stagedCopies]);
    const added = (await git.paths('ls-files', '--others', '--exclude-standard')).filter((path) => !isCopied(path));
    this.nested = added.filter((path) => path.endsWith('/')).map((path) => Buffer.from(path, 'latin1').toString());
    const files = [...(await changed('d')), ...added.filter((path) => !path.endsWith('/'))];
    await this.updateIndex(['--add', '--remove', '--replace'], files);
    return git.run(['write-tree']);
  }

  /** Puts the files on the job's branch, with any commits of the agent's own, wherever it has left HEAD. */
  async commit(message: string): Promise<string> {
    const { git, record } = this;
    const ref = `refs/heads/${record.branch}`;
    this.repair();
    const tree = await this.snapshot();
    const [tip, head] = [await git.commitOf(ref), await git.commitOf('HEAD')];
    const tips = [tip ?? record.base, head ?? record.base];
    const parents = (await git.run(['merge-base', '--independent', ...tips])).split('\n');
    const [only] = parents.length === 1 ? parents : [];
    const commit =
      only && (await git.run(['rev-parse', `${only}^{tree}`])) === tree
        ? only
        : await git.run(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], { input: message });
    if (commit !== tip) await git.run(['update-ref', '--no-deref', '-m', 'bifrost', ref, commit, tip ?? '']);
    await git.run(['symbolic-ref', 'HEAD', ref]);
    return commit;
  }

  /** Undoes every change since `commit`, but for ignored and copied files. Says whether there was any. */
  async restore(commit: string): Promise<boolean> {
    this.repair();
    if ((await this.snapshot()) === (await this.git.run(['rev-parse', `${commit}^{tree}`]))) return false;
    await this.git.run(['read-tree', '--reset', '-u', commit]);
    return true;
  }

  /** Git lets a branch be checked out in one place only, and its reviewer will want it. */
  async detach(commit: string): Promise<void> {
    await this.git.run(['update-ref', '--no-deref', 'HEAD', commit]);
  }

  /** Whatever ran here is dead by now, so its locks are stale. */
  private repair(): void {
    const { path, gitDir } = this.record;
    for (const name of ['index.lock', 'HEAD.lock']) rmSync(join(gitDir, name), { force: true });
    rmSync(join(path, '.git'), { recursive: true, force: true });
    writeFileSync(join(path, '.git'), `gitdir: ${gitDir}\n`);
  }

  private async updateIndex(options: string[], paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const input = Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');
    await this.git.run(['update-index', ...options, '-z', '--stdin'], { input });
  }
}
