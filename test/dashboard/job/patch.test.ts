import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { filesOf } from '../../../src/dashboard/job/patch.ts';

/** What git makes of the step from one set of files to another. */
function changes(before: Record<string, string>, after: Record<string, string>) {
  const home = mkdtempSync(join(tmpdir(), 'bifrost-patch-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const git = (...args) =>
    execFileSync('git', args, { cwd: home, env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8' });
  git('init', '--quiet');
  const trees = [before, after].map((files) => {
    git('rm', '-rf', '--ignore-unmatch', '.');
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), text);
    }
    git('add', '.');
    return git('write-tree').trim();
  });
  return filesOf(git('diff', ...trees));
}

test.each(['plain.ts', 'größe 日本.md', 'a "quoted" \\123.txt', 'plan b/notes.txt'])('%s keeps its name', (name) => {
  expect(changes({ [name]: 'old\n' }, { [name]: 'new\n' })).toEqual([{ name, lines: ['@@ -1 +1 @@', '-old', '+new'] }]);
});

test('a file that is new, deleted or renamed says so', () => {
  const files = changes({ gone: 'one\n', früher: 'two\n' }, { 'logo.png': '\0', moved: 'two\n' });
  expect(files.map(({ name }) => name)).toEqual(['gone (deleted)', 'logo.png (new)', 'früher → moved']);
  expect(files[1].lines.at(-1)).toContain('Binary files');
});

test('a line of a file cannot pass for the start of another file', () => {
  const files = changes({}, { notes: 'one\rdiff --git a/other b/other\n' });
  expect(files.map(({ name }) => name)).toEqual(['notes (new)']);
});
