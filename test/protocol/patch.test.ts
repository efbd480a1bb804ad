import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { closingNoteOf, filesOf } from '../../src/protocol/patch.ts';
import { newsSince } from '../../src/protocol/patch-news.ts';

/** What git makes of the step from one set of files to another. A file is its text, `{link}` or `{script}`. */
function patchBetween(before, after) {
  const home = mkdtempSync(join(tmpdir(), 'bifrost-patch-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const git = (...args) =>
    execFileSync('git', args, { cwd: home, env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8' });
  git('init', '--quiet');
  const trees = [before, after].map((files) => {
    git('rm', '-rf', '--ignore-unmatch', '.');
    for (const [name, file] of Object.entries(files)) {
      const path = join(home, name);
      mkdirSync(dirname(path), { recursive: true });
      if (typeof file.link === 'string') symlinkSync(file.link, path);
      else writeFileSync(path, file.script ?? file, { mode: file.script ? 0o755 : 0o644 });
    }
    git('add', '.');
    return git('write-tree').trim();
  });
  return git('diff', '--binary', ...trees);
}

const remarksOf = (patch) => filesOf(patch).map(({ path, remarks }) => `${path}: ${remarks.join(', ')}`);

test.each(['plain.ts', 'größe 日本.md', 'a "quoted" \\123.txt', 'plan b/notes.txt', 'tab\there'])(
  '%j keeps its name, with lines or without',
  (path) => {
    expect(filesOf(patchBetween({ [path]: '-- old\n' }, { [path]: '++ new\n+two\n' }))).toMatchObject([
      { path, remarks: [], insertions: 2, deletions: 1, hunks: [{ lines: ['--- old', '+++ new', '++two'] }] },
    ]);
    expect(remarksOf(patchBetween({}, { [path]: '' }))).toEqual([`${path}: new file`]);
  },
);

test('what the lines of a file do not show is said', () => {
  const patch = patchBetween(
    {
      gone: 'one\n',
      früher: 'two\n',
      logo: '\0a',
      mode: 'old\n',
      plain: { script: 'x' },
      swap: 'y',
      to: { link: 'aa' },
    },
    { moved: 'two\n', logo: '\0b', mode: { script: 'new\n' }, plain: 'x', swap: { link: '/etc' }, to: { link: 'bb' } },
  );
  expect(remarksOf(patch)).toEqual([
    'gone: deleted file',
    'logo: binary, or not in UTF-8',
    'mode: made executable',
    'moved: renamed from früher',
    'plain: made not executable',
    'swap: deleted file',
    'swap: new link',
    'to: link',
  ]);
});

test("a file's version changes with its content, even if that is binary", () => {
  const versions = ['\0b', '\0b', '\0c'].map((logo) => filesOf(patchBetween({ logo: '\0a' }, { logo }))[0].version);
  expect(versions.map((version) => version === versions[0])).toEqual([true, true, false]);
});

test('files that were left out are named, and the note about them is no line of the last file', () => {
  const ending = '# Left out: big data.json\n# Left out: "gr\\303\\266\\303\\237e"\n# See all with git.\n';
  const patch = patchBetween({}, { notes: '# Title\n' }) + ending;
  expect(remarksOf(patch)).toEqual(['notes: new file', 'big data.json: too large to show', 'größe: too large to show']);
  expect(filesOf(patch)[0].hunks[0].lines).toEqual(['+# Title']);
  expect(closingNoteOf(patch)).toBe('See all with git.');
});

test('a line of a file cannot pass for the start of another file, or for the note', () => {
  const patch = patchBetween({}, { notes: 'one\rdiff --git a/other b/other\nGIT binary patch\n# Left out: x\n' });
  expect(remarksOf(patch)).toEqual(['notes: new file']);
  expect(closingNoteOf(patch)).toBeUndefined();
});

test('what is new in a change is told by file and by line, and what its target gained meanwhile is not', () => {
  const base = { code: 'a\nb\nc\n', same: 'x\n', back: 'y\n', logo: '\0a' };
  const earlier = patchBetween(base, { code: 'a\nfirst\nb\nc\n', same: 'x\nmore\n', back: 'z\n', logo: '\0b' });
  const current = patchBetween(
    { ...base, same: 'top\nx\n' },
    { code: 'a\nsecond\nb\n', same: 'top\nx\nmore\n', back: 'y\n', logo: '\0c' },
  );
  expect(newsSince(filesOf(earlier), filesOf(current))).toMatchObject([
    {
      path: 'code',
      fresh: [
        { side: 'new', line: 2, text: '+second' },
        { side: 'old', line: 3, text: '-c' },
      ],
      undone: [{ text: '+first' }],
    },
    { path: 'logo', fresh: [], undone: [] },
    { path: 'back', fresh: [], undone: [{ text: '-y' }, { text: '+z' }] },
  ]);
});
