// A real git repository in a scratch folder, made with nothing of this machine's git config.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** With `files`, they are its first commit, on `main`. */
export function gitRepository(folder: string, files?: Record<string, string | Buffer>) {
  mkdirSync(folder, { recursive: true });
  const identity = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  function write(more: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content, { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
    }
  }
  function commit(more: Record<string, string | Buffer>) {
    write(more);
    git('add', '--all');
    git('commit', '--message', 'Add files');
    return git('rev-parse', 'HEAD');
  }
  git('init', '--initial-branch=main');
  if (files) commit(files);
  return { folder, git, write, commit, filesOf: (ref: string) => git('ls-tree', '-r', '--name-only', ref).split('\n') };
}
