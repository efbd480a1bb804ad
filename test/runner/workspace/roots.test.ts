import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  addRoot,
  allRoots,
  removeRoot,
  rootsFile,
  startingRoots,
  storedRoots,
} from '../../../src/runner/workspace/roots.ts';
import { scratchFolders } from '../scratch.ts';

const names = (roots) => roots.map(({ name }) => name);

test('a root is stored by its real path, under its base name or a given one', () => {
  const { base, home, app } = scratchFolders('home', 'app', '.notes (old)');
  symlinkSync(app, join(base, 'link'));
  addRoot(home, 'web=link', base);
  addRoot(home, '.notes (old)/', base);
  expect(storedRoots(home)).toEqual([
    { name: 'web', path: app, alias: join(base, 'link') },
    { name: 'notes -old-', path: join(base, '.notes (old)') },
  ]);
});

test('adding a folder again renames it, and it is removed by name or by path', () => {
  const { base, home, app } = scratchFolders('home', 'app', 'docs');
  for (const typed of ['app', 'docs', 'web=app']) addRoot(home, typed, base);
  expect(names(storedRoots(home))).toEqual(['docs', 'web']);
  expect(removeRoot(home, '.', app).name).toBe('web');
  expect(() => removeRoot(home, 'web', base)).toThrow(/added: docs/);
  removeRoot(home, 'docs', home);
  expect(storedRoots(home)).toEqual([]);
});

test.each([
  ['missing', /There is no folder at .*missing/],
  ['home', /holds Bifrost's own files/],
  ['app=docs', /"app" is already .*app\. Give this one another name: bifrost root add NAME=/],
  ['scratch=docs', /"scratch" is already/],
  ['-x=docs', /name cannot be "-x"/],
  ['x=', /has no folder/],
])('the root %s is refused with the cause', (typed, message) => {
  const { base, home } = scratchFolders('home', 'app', 'docs');
  addRoot(home, 'app', base);
  expect(() => addRoot(home, typed, base)).toThrow(message);
  expect(names(storedRoots(home))).toEqual(['app']);
});

test('a damaged list is named and left as it is', () => {
  const { home, app } = scratchFolders('home', 'app');
  writeFileSync(rootsFile(home), '[{');
  expect(() => addRoot(home, app, app)).toThrow(/roots.json is damaged/);
});

test('the workspace comes first, and the start folder is a root unless it is / or the home folder', () => {
  const { home, app } = scratchFolders('home', 'app');
  expect(names(allRoots(startingRoots(home, [], app), []))).toEqual(['scratch', 'app']);
  for (const start of ['/', homedir(), home]) {
    expect(names(allRoots(startingRoots(home, [], start), []))).toEqual(['scratch']);
  }
});

test('listed roots come first, replace the start folder, and never share a name', () => {
  const { base, home, app, docs } = scratchFolders('home', 'app', 'docs');
  mkdirSync(join(docs, 'app'));
  const roots = allRoots(startingRoots(home, ['app', 'docs/app', 'me=~'], base), [{ name: 'app', path: app }]);
  expect(names(roots)).toEqual(['app', 'app-2', 'me', 'scratch']);
  expect(roots[2].alias ?? roots[2].path).toBe(homedir());
});
