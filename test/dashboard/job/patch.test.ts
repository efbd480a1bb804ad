import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { filesOf } from '../../../src/dashboard/job/patch.ts';

/** What git makes of the step from one set of files to another. */
function changes(before: Record<string, string>, after: Record<string, string>, ending = '') {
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
  return filesOf(git('diff', '--binary', ...trees) + ending);
}

test.each(['plain.ts', 'größe 日本.md', 'a "quoted" \\123.txt', 'plan b/notes.txt'])('%s keeps its name', (name) => {
  expect(changes({ [name]: 'old\n' }, { [name]: 'new\n' })).toEqual([{ name, lines: ['@@ -1 +1 @@', '-old', '+new'] }]);
});

test('a file that is new, deleted or renamed says so', () => {
  const files = changes({ gone: 'one\n', früher: 'two\n' }, { 'logo.png': '\0', moved: 'two\n' });
  expect(files.map(({ name }) => name)).toEqual(['gone (deleted)', 'logo.png (new)', 'früher → moved']);
});

test('a binary file is not shown as its encoded bytes', () => {
  expect(changes({ logo: '\0a' }, { logo: '\0b' })).toEqual([{ name: 'logo', lines: ['Binary, or not in UTF-8.'] }]);
});

test('the note at the end of a cut patch is no line of its last file', () => {
  const [{ lines }] = changes({}, { notes: '# Title\n' }, '# The stored diff leaves out files.\n');
  expect(lines).toEqual(['@@ -0,0 +1 @@', '+# Title']);
});

test('a line of a file cannot pass for the start of another file', () => {
  const files = changes({}, { notes: 'one\rdiff --git a/other b/other\n' });
  expect(files.map(({ name }) => name)).toEqual(['notes (new)']);
});
