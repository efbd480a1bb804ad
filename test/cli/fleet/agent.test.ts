import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAKE_CLI } from '../../fakes/fake-agents.ts';
import { expectError, ownSandbox, sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, up, root } = sandboxWithUp();

test('an agent that is added takes a job at once, and none once it is removed', async () => {
  const added = await bifrost(['agent', 'add', 'Acme', '--', FAKE_CLI, 'acp', '--choices']);
  expect(added.stdout).toMatch(/^Added acme: Acme 1.2.3.\nPermissions hold only for what it asks/);
  expect((await up.client.runners.list())[0].backends).toContain('acme');
  const job = await bifrost(['submit', '@say Hello', '--backend', 'acme', '--model', 'large', '--scratch', '--follow']);
  expect([job.exitCode, job.stdout]).toEqual([0, expect.stringMatching(/Chosen: large\s+Hello/)]);
  expect((await json(['agent', 'list'])).agents).toMatchObject([
    { name: 'acme', command: [FAKE_CLI, 'acp', '--choices'] },
  ]);

  await bifrost(['agent', 'remove', 'acme']);
  await expect.poll(async () => (await up.client.runners.list())[0].backends).not.toContain('acme');
});

test('doctor greets each added agent, and names one that is gone or is no agent', async () => {
  const sandbox = ownSandbox();
  const script = join(sandbox.root, 'agent.mjs');
  const link = join(sandbox.root, 'gone');
  for (const path of [script, link]) symlinkSync(FAKE_CLI, path);
  const add = (name, ...command) => sandbox.bifrost(['agent', 'add', name, '--', ...command], { cwd: sandbox.root });
  await add('good', 'node', 'agent.mjs', 'acp');
  await add('gone', './gone', 'acp');
  expect((await add('wrong', 'echo', 'hello')).stderr).toContain('wrong exited with code 0 with no answer');
  rmSync(link);
  const { checks } = JSON.parse((await sandbox.bifrost(['doctor', '--json'])).stdout);
  expect(checks.filter(({ name }) => name === 'agents')).toMatchObject([
    { ok: true, detail: 'good: Acme 1.2.3.' },
    { ok: false, detail: `gone not found at ${link}.`, fix: expect.stringContaining('bifrost agent add gone') },
    { ok: false, fix: expect.stringContaining('Agent Client Protocol') },
  ]);
});

test.each([
  [['add', 'claude', '--', FAKE_CLI], 2, 'cannot be named "claude"'],
  [['add', 'acme'], 2, 'Give the command'],
  [['add', 'acme', '--key', 'BIFROST_TOKEN', '--', FAKE_CLI], 2, 'the name of a variable'],
  [['add', 'acme', '--', 'no-such-program acp'], 1, 'not found on PATH as "no-such-program acp"'],
  [['remove', 'nobody'], 1, 'No agent named "nobody"'],
])('agent %j is refused', async (args, code, words) => {
  expectError(await bifrost(['agent', ...args]), code, words);
});

test('a damaged list is named with its fix', async () => {
  writeFileSync(join(root, 'agents.json'), '[{');
  expectError(await bifrost(['agent', 'list', '--home', root]), 1, 'agents.json is damaged');
});
