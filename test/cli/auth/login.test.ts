import { existsSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loginFile } from '../../../src/cli/connection.ts';
import { reply, scriptedServer } from '../../client/scripted-server.ts';
import { expectError, ownSandbox, sandboxWithUp } from '../sandbox.ts';

const { up } = sandboxWithUp();

test('a login comes before the local plane, until logout', async () => {
  const { bifrost, json, home, up: startLocal } = ownSandbox();
  expect((await bifrost(['login', `${up.url}/`], { stdin: `\uFEFF${up.token}\r\n` })).exitCode).toBe(0);
  expect(statSync(loginFile(home)).mode & 0o777).toBe(0o600);

  const local = await startLocal({ args: ['--name', 'local'] });
  await local.printed(`--url ${local.url} --follow`);
  expect(local.output()).toContain('bifrost logout');
  const runnerAt = async (...args) => (await json(['runners', ...args])).runners[0].name;
  expect([await runnerAt(), await runnerAt('--url', local.url)]).toEqual(['laptop', 'local']);

  expect(await json(['logout'])).toEqual({ loggedOut: true });
  expect(await runnerAt()).toBe('local');
});

test('a wrong or missing token is not stored, and no token goes to what is not its plane', async () => {
  const { bifrost, home } = ownSandbox();
  expectError(await bifrost(['login', up.url], { stdin: 'wrong' }), 4, 'does not know that token');
  const forAnother = { BIFROST_URL: 'http://127.0.0.1:1', BIFROST_TOKEN: up.token };
  expectError(await bifrost(['login', up.url], { env: forAnother }), 2, 'No token was given');

  const stranger = await scriptedServer(reply(200, 'text/html', 'Hello'));
  expectError(await bifrost(['login', stranger.url], { stdin: up.token }), 3, 'not a Bifrost plane');
  expect(stranger.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  expect(existsSync(loginFile(home))).toBe(false);
});
