// The commands that look after runners, roots and tokens.
import { expect, test } from 'vitest';
import { PROGRAM } from '../../e2e/harness.ts';
import { expectError, sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, start, up, newFolder } = sandboxWithUp({ env: { BIFROST_HEARTBEAT_SECONDS: '1' } });

test('a root is added with no restart, listed and removed', async () => {
  const path = newFolder('web-shop');
  expect(await json(['root', 'add', 'shop=../web-shop'])).toEqual({ name: 'shop', path });
  expect((await bifrost(['root', 'list'])).stdout).toBe(`NAME  PATH\nshop  ${path}\n`);
  expect((await bifrost(['submit', '--project', 'shop', '-b', 'shell', 'pwd', '-f'])).stdout).toBe(`${path}\n`);

  await bifrost(['root', 'remove', 'shop']);
  expect(await json(['root'])).toEqual({ roots: [] });
  expectError(await bifrost(['root', 'add', 'absent']), 1, 'There is no folder at');
});

test("a client's token submits but does not administer, and stops working when revoked", async () => {
  const env = { BIFROST_TOKEN: (await bifrost(['token', 'create', 'ci'])).stdout.trim() };
  expect((await bifrost(['submit', 'Hello'], { env })).exitCode).toBe(0);
  expectError(await bifrost(['token', 'list'], { env }), 4, 'admin');

  await bifrost(['token', 'revoke', 'ci']);
  expectError(await bifrost(['list'], { env }), 4, 'BIFROST_TOKEN');
  const { stdout } = await bifrost(['token', 'list']);
  expect(stdout).toMatch(/client .* ago .* ago .* ci\n/);
  expect(stdout).not.toContain(env.BIFROST_TOKEN);
});

test("the command that comes with a runner's token starts that runner, which can be forgotten once offline", async () => {
  const { command } = await json(['token', 'create', 'build box', '--role', 'runner']);
  const program = ['sh', '-c', `exec env ${command.replace('bifrost runner', 'node "$0" runner')}`, PROGRAM];
  const runner = start([], { program, env: { BIFROST_HOME: newFolder('box-home') } });
  await expect.poll(async () => (await bifrost(['runners'])).stdout).toMatch(/^build box +online .* 0\/2 +claude/m);
  expectError(await bifrost(['runners', 'forget', 'build box']), 1, 'online');

  expect((await runner.stop()).exitCode).toBe(0);
  await expect.poll(async () => (await up.client.runners.get('build box')).online).toBe(false);
  expect((await bifrost(['runners', 'forget', 'build box'])).exitCode).toBe(0);
  expect((await json(['runners'])).runners.map(({ name }) => name)).toEqual(['laptop']);
});

test("a runner's token for a name in use comes with a warning", async () => {
  const { stderr } = await bifrost(['token', 'create', 'spare', '--role', 'runner', '--runner', 'laptop']);
  expect(stderr).toContain('warning: A runner has that name.');
});

test("the client reads and changes the plane's settings", async () => {
  await up.client.settings.update({ defaultBackend: 'codex' });
  expect(await up.client.settings.get()).toEqual({ defaultBackend: 'codex' });
  expect(await up.client.settings.update({ defaultBackend: null })).toEqual({});
});
