import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyTree, moveTree } from '../../../../src/runner/workspace/prepared/transfer.ts';
import { scan } from '../../../../src/runner/workspace/prepared/tree.ts';
import { scratchFolders } from '../../scratch.ts';

const toolsIn = (base) => ({ stateFolder: join(base, 'state'), signal: new AbortController().signal });

const listing = (cwd, format) =>
  execFileSync('find', ['.', '-printf', `${format}\\0`], { cwd, encoding: 'utf8' })
    .split('\0')
    .sort();

test('a copy in several lanes keeps names, modes, times and links, and leaves out pipes', async () => {
  const { base, source } = scratchFolders('source');
  for (const folder of ['large/inner', 'small', 'empty', 'private'])
    mkdirSync(join(source, folder), { recursive: true });
  for (let number = 0; number < 1200; number++) writeFileSync(join(source, 'large/inner', `${number}`), `${number}`);
  for (const name of ['-n', 'a b\nc', 'é*']) writeFileSync(join(source, 'small', name), name, { mode: 0o751 });
  symlinkSync('../nowhere', join(source, 'small/dangling'));
  symlinkSync('large', join(source, 'folder-link'));
  execFileSync('mkfifo', [join(source, 'small/pipe')]);
  chmodSync(join(source, 'large'), 0o750);
  execFileSync('find', [source, '-exec', 'touch', '-h', '-d', '2020-02-02', '{}', '+']);

  await copyTree(await scan(source, (path) => path.endsWith('/private')), source, join(base, 'copy'), toolsIn(base), 3);
  const format = '%p %y %m %T@ %l';
  const kept = listing(source, format).filter((line) => !/^\.\/(private|small\/pipe) /.test(line));
  expect(listing(join(base, 'copy'), format)).toEqual(kept);
  expect(statSync(join(base, 'copy/large/inner/1000'))).toMatchObject({ size: 4, nlink: 1 });
});

const { folder } = fc.letrec((tie) => ({
  folder: fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('entry')),
  entry: fc.oneof({ maxDepth: 2 }, fc.constantFrom('file', 'link'), tie('folder')),
}));

function write(path, entry, mark) {
  if (entry === 'file') return writeFileSync(path, mark, { mode: mark === 'new' ? 0o600 : 0o700 });
  if (entry === 'link') return symlinkSync(`../${mark}`, path);
  mkdirSync(path);
  for (const [name, inner] of Object.entries(entry)) write(join(path, name), inner, mark);
}

test('copied or moved into a folder, what was there stays and the rest is added', async () => {
  const { base } = scratchFolders();
  let round = 0;
  const property = fc.asyncProperty(folder, folder, async (given, there) => {
    const at = (name) => join(base, `${round}-${name}`);
    round++;
    write(at('source'), given, 'new');
    for (const name of ['copied', 'moved', 'expected']) write(at(name), there, 'older');
    addMissing(at('expected'), given, there);
    await copyTree(await scan(at('source')), at('source'), at('copied'), toolsIn(base));
    moveTree(at('source'), at('moved'));
    const [copied, moved, expected] = ['copied', 'moved', 'expected'].map((name) => listing(at(name), '%p %y %l %m'));
    expect([copied, moved]).toEqual([expected, expected]);
  });
  await fc.assert(property, { seed: 18, numRuns: 25 });
});

function addMissing(path, given, there) {
  for (const [name, entry] of Object.entries(given)) {
    if (!there[name]) write(join(path, name), entry, 'new');
    else if (typeof entry === 'object' && typeof there[name] === 'object')
      addMissing(join(path, name), entry, there[name]);
  }
}
