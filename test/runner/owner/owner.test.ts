import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Owner } from '../../../src/runner/owner/owner.ts';
import { addRoot, rootsFile, storedRoots } from '../../../src/runner/workspace/roots.ts';
import { recordingLog, scratchFolders } from '../scratch.ts';

function machine(envText, environment = {}) {
  const folders = scratchFolders('home', 'app', 'other');
  const envFile = join(folders.app, '.env');
  writeFileSync(envFile, envText);
  const log = recordingLog();
  const start = () =>
    new Owner({ home: folders.home, startFolder: folders.app, environment, envFile, shellByDefault: false, log });
  return { ...folders, envFile, log, start, owner: start() };
}

async function asAgent(owner, folder, act) {
  const warnings = [];
  await owner.guarding(folder, warnings, async () => act());
  return warnings;
}

test('the environment wins over .env, unless it is blank', () => {
  const { owner } = machine('BIFROST_SLOTS=5\nBIFROST_SHELL=1', { BIFROST_SLOTS: '3', BIFROST_SHELL: '' });
  expect(owner.settings).toMatchObject({ slots: 3, shell: true });
});

test('a running runner rereads API keys from .env, and nothing else', async () => {
  const { owner, envFile } = machine('GEMINI_API_KEY=old\nOPENAI_API_KEY=old\nCLAUDE_PATH=/old');
  const stamp = owner.credentialsStamp;
  onTestFinished(owner.watch(() => {}));
  writeFileSync(envFile, 'GEMINI_API_KEY=new\nCLAUDE_PATH=/new\nBIFROST_PASS_ENV=ANTHROPIC_API_KEY');
  await expect.poll(() => owner.environment).toEqual({ GEMINI_API_KEY: 'new', CLAUDE_PATH: '/old' });
  expect(owner.credentialsStamp).not.toBe(stamp);
});

test('a damaged list of roots is named once, and the roots stay as they were', () => {
  const { owner, home, other, log } = machine('');
  addRoot(home, other, other);
  owner.refresh();
  writeFileSync(rootsFile(home), 'oops');
  owner.refresh();
  owner.refresh();
  expect(owner.roots.map(({ name }) => name)).toEqual(['scratch', 'other', 'app']);
  expect(log.lines).toEqual([expect.stringMatching(/roots.json is damaged/)]);
});

test('.env and all of the home folder but the workspace are protected', () => {
  const { owner, home, envFile } = machine('');
  writeFileSync(join(home, 'token'), 'secret');
  const expected = [
    envFile,
    ...['agents.json', 'roots.json', 'templates', 'token', 'worktrees/.prepared'].map((name) => join(home, name)),
  ];
  expect(owner.protectedPaths().sort()).toEqual(expected.sort());
});

test.each([
  ['adds to', (file) => appendFileSync(file, '\nBIFROST_SHELL=1\nBIFROST_PERMISSIONS=full\nNODE_OPTIONS=-r ./x')],
  ['rewrites', (file) => writeFileSync(file, 'BIFROST_ROOTS=/\nBIFROST_HOME=/elsewhere\nCLAUDE_PATH=./mine')],
  ['deletes', (file) => rmSync(file)],
  ['leaves a quote open in', (file) => writeFileSync(file, 'BIFROST_SHELL=1\nX="')],
])('an agent that %s .env changes no setting, even after a restart', async (_, act) => {
  const { owner, app, envFile, start } = machine('BIFROST_PERMISSIONS=edit\nBIFROST_ALLOW="grep \'#\' a"');
  const before = owner.environment;
  const warnings = await asAgent(owner, app, () => act(envFile));
  expect(warnings).toEqual([expect.stringMatching(/BIFROST_.* changed in .*\.env .* put back/)]);
  expect({ ...start().environment, X: undefined }).toEqual(before);
});

test("an application's own variables and API keys may change under an agent", async () => {
  const { owner, app, envFile } = machine('PORT=1');
  expect(await asAgent(owner, app, () => writeFileSync(envFile, 'PORT=2\nGEMINI_API_KEY=k'))).toEqual([]);
  expect(readFileSync(envFile, 'utf8')).toBe('PORT=2\nGEMINI_API_KEY=k');
});

test('settings that no running agent can reach change freely', async () => {
  const { owner, home, other, envFile, start } = machine('');
  const warnings = await asAgent(owner, other, () => {
    writeFileSync(envFile, 'BIFROST_SLOTS=7');
    addRoot(home, other, other);
  });
  expect(warnings).toEqual([]);
  expect(start().settings.slots).toBe(7);
  expect(owner.roots.map(({ path }) => path)).toContain(other);
});

test('a root that is added while an agent can reach the list is never honoured', async () => {
  const { owner, base, home } = machine('');
  const warnings = await asAgent(owner, base, () => {
    writeFileSync(rootsFile(home), JSON.stringify([{ name: 'all', path: '/' }]));
    owner.refresh();
    expect(owner.roots.map(({ path }) => path)).not.toContain('/');
  });
  expect(warnings).toEqual([expect.stringMatching(/was undone.*bifrost root add \/$/)]);
  expect(storedRoots(home)).toEqual([]);
});

test("an agent cannot give a root a setup line, which would run as the owner's", async () => {
  const { owner, base, home, other } = machine('');
  addRoot(home, other, other, { setup: 'npm ci' });
  await asAgent(owner, base, () => addRoot(home, other, other, { setup: './mine.sh' }));
  expect(owner.rootsAround(other)[0].setup).toBe('npm ci');
});

test('agents are kept from every place that may hold a token, and from no other', () => {
  const { owner, home, envFile } = machine('BIFROST_TOKEN=made-up');
  writeFileSync(join(home, 'token'), 'made-up');
  mkdirSync(join(home, 'deploy'));
  expect(owner.tokenPaths()).toEqual([join(home, 'token'), join(home, 'deploy'), envFile]);
  expect(machine('PORT=3000').owner.tokenPaths()).toEqual([]);
});
