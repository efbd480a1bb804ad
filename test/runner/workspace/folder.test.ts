import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { resolveFolder } from '../../../src/runner/workspace/folder.ts';
import { assignment, scratchFolders } from '../scratch.ts';

function machine() {
  const folders = scratchFolders('home', 'app', 'app-secrets');
  const { home, app } = folders;
  mkdirSync(join(app, 'src'));
  symlinkSync(folders['app-secrets'], join(app, 'link'));
  const roots = [
    { name: 'scratch', path: join(home, 'workspace') },
    { name: 'app', path: app },
  ];
  const resolve = (payload, more) => resolveFolder(assignment(payload, more), roots, home, true);
  return { ...folders, roots, resolve };
}

const refusal = (errorKind, message) => expect.objectContaining({ errorKind, message: expect.stringMatching(message) });

test('a job works where it did before, else in its project or cwd, else in the first root', () => {
  const { resolve, app, home } = machine();
  expect(resolve({ cwd: app }, { folder: join(app, 'src') })).toBe(join(app, 'src'));
  expect(resolve({ project: 'app', cwd: 'src' })).toBe(join(app, 'src'));
  expect(resolve({ cwd: `${app}/src/..` })).toBe(app);
  expect(resolve({})).toBe(join(home, 'workspace'));
  expect(existsSync(join(home, 'workspace'))).toBe(true);
});

test('a folder outside the roots is refused with the command that allows it, however it is reached', () => {
  const { resolve, app } = machine();
  for (const cwd of [`${app}-secrets`, `${app}/../app-secrets`, `${app}/link`]) {
    expect(() => resolve({ cwd })).toThrow(refusal('permission', `bifrost root add ${app}-secrets$`));
  }
});

test("no job works among Bifrost's own files, even inside a root", () => {
  const { resolve, roots, base, home } = machine();
  roots.push({ name: 'all', path: base });
  expect(() => resolve({ cwd: home })).toThrow(refusal('permission', "Bifrost's own files"));
});

test('a missing folder or project is a setup failure', () => {
  const { resolve } = machine();
  expect(() => resolve({ project: 'app', cwd: 'gone' })).toThrow(refusal('setup', 'There is no folder at .*gone'));
  expect(() => resolve({ project: 'web' })).toThrow(refusal('setup', 'bifrost root add web=PATH'));
});

// The superuser can write anywhere, so a process of its own loads the code and then becomes another user.
const AS_ORDINARY_USER = `
  const { resolveFolder } = await import('./src/runner/workspace/folder.ts');
  if (process.getuid() === 0) process.setuid('nobody');
  resolveFolder(...JSON.parse(process.argv[1]));`;

test('a folder that is not writable is named', async () => {
  const { base, app, roots, home } = machine();
  chmodSync(base, 0o755);
  mkdirSync(join(app, 'frozen'), { mode: 0o555 });
  const resolve = (writes) => {
    const call = JSON.stringify([assignment({ cwd: join(app, 'frozen') }), roots, home, writes]);
    return execa(process.execPath, ['--import=tsx', '--input-type=module', '--eval', AS_ORDINARY_USER, call]);
  };
  await resolve(false);
  await expect(resolve(true)).rejects.toMatchObject({
    stderr: expect.stringMatching(/frozen is not writable.*setup/s),
  });
});
