import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileStats } from '../../../src/cli/worktrees/patch-stats.ts';
import { ownSandbox } from '../sandbox.ts';

test("a patch's files have their own names, however git writes them", () => {
  const { folder } = ownSandbox();
  const env = { PATH: process.env.PATH, HOME: folder };
  const git = (...args) => execFileSync('git', args, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
  git('init');
  writeFileSync(join(folder, 'old'), 'stays\n');
  git('add', '.');
  const before = git('write-tree').trim();
  renameSync(join(folder, 'old'), join(folder, 'größe'));
  writeFileSync(join(folder, 'a "b"\\c'), 'one\n');
  writeFileSync(join(folder, '日本 語.md'), '+two\n-three\n');
  git('add', '.');
  expect(fileStats(git('diff', '--cached', before))).toEqual([
    { path: 'a "b"\\c', insertions: 1, deletions: 0 },
    { path: 'größe', insertions: 0, deletions: 0 },
    { path: '日本 語.md', insertions: 2, deletions: 0 },
  ]);
});
