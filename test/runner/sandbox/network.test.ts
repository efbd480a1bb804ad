import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cell, decoyService, put } from './cell.ts';

const warning = (pattern) => expect.stringMatching(pattern);
const direct = ({ host }) => `curl -fsS http://${host}/`;
const proxied = ({ host }) => `curl -fsS --noproxy "" http://${host}/`;

test("a job reaches the owner's hosts and no other service, and the warning names the setting", async () => {
  const [allowed, other] = [await decoyService(), await decoyService()];
  const { tries } = cell({ BIFROST_SANDBOX_HOSTS: allowed.host });
  const job = await tries([direct(allowed), proxied(allowed), direct(other), proxied(other)]);
  expect(job.worked).toEqual([direct(allowed), proxied(allowed)]);
  expect(other.requests).toEqual([]);
  expect(job.warnings).toEqual([warning(`to ${other.host}\\. .*BIFROST_SANDBOX_HOSTS=${allowed.host},${other.host}$`)]);
  expect((await tries([direct(other)])).warnings).toEqual(job.warnings);
});

test("a job's own hosts narrow the owner's, and add nothing", async () => {
  const [first, second, third] = [await decoyService(), await decoyService(), await decoyService()];
  const { tries } = cell({ BIFROST_SANDBOX_HOSTS: `${first.host},${second.host}` });
  const job = await tries([first, second, third].map(proxied), { sandbox: { hosts: [first.host, third.host] } });
  expect(job.worked).toEqual([proxied(first)]);
  expect(job.warnings).toContainEqual(warning(`asked for ${third.host}, but sandbox.hosts can only narrow`));
  expect(job.warnings).toContainEqual(warning(`${second.host}.*the job's sandbox.hosts does not`));
});

test('the plane stays out of reach though the owner lists it', async () => {
  const plane = await decoyService();
  const byName = { host: plane.host.replace('127.0.0.1', 'localhost') };
  const { tries, owner } = cell({ BIFROST_SANDBOX_HOSTS: `${plane.host},${byName.host}` });
  owner.options.url = `http://${plane.host}`;
  const job = await tries([direct(plane), proxied(plane), proxied(byName)]);
  expect(job).toMatchObject({ worked: [], warnings: [warning(/That is the plane/)] });
  expect(plane.requests).toEqual([]);
});

test("no socket of the machine can be reached, even in the job's folder", async () => {
  const { tries, unconfined, app } = cell();
  const agent = await decoyService(join(app, 'agent.sock'));
  const line = 'curl -fsS --unix-socket agent.sock http://localhost/';
  expect((await tries([line])).worked).toEqual([]);
  expect(agent.requests).toEqual([]);
  expect(await unconfined(line, { backend: 'shell' })).toMatchObject({ result: 'done' });
});

test('a tool that wants a socket of its own gets a warning that says what to do', async () => {
  const job = await cell().sh(`node -e "require('net').createServer().listen('own.sock').unref()"`);
  expect(job).toMatchObject({ result: 'failed', warnings: [expect.stringMatching(/Unix socket.*node --import tsx/)] });
});

test("a setup reaches the owner's package mirror and no other service of the machine, and the job reaches neither", async () => {
  const [mirror, other] = [await decoyService(), await decoyService()];
  const { tries } = cell({ npm_config_registry: `http://${mirror.host}` });
  const byName = { host: other.host.replace('127.0.0.1', 'localhost') };
  const setup = `${direct(mirror)} && ! ${[direct(other), proxied(other), proxied(byName)].join(' && ! ')}`;
  expect((await tries([direct(mirror), proxied(mirror)], { worktree: { setup } })).worked).toEqual([]);
  expect([mirror.requests, other.requests]).toEqual([['/'], []]);
});

test('two jobs listen on one port at once, which is in use outside too', async () => {
  const outside = await decoyService();
  const { sh, base, setRoot } = cell();
  const meeting = join(base, 'meeting');
  const server = put(
    join(meeting, 'server.cjs'),
    `const fs = require('fs'), [name, other] = process.argv.slice(2);
    require('http').createServer((_, response) => response.end(name)).listen(${outside.host.split(':')[1]}, async () => {
      fs.writeFileSync(__dirname + '/' + name, '');
      while (!fs.existsSync(__dirname + '/' + other)) await new Promise((go) => setTimeout(go, 10));
      process.exit((await (await fetch('http://${outside.host}')).text()) === name ? 0 : 1);
    });`,
  );
  setRoot({ sandboxWrite: [meeting] });
  const jobs = await Promise.all(['a b', 'b a'].map((names) => sh(`node ${server} ${names}`, { worktree: true })));
  expect(jobs).toMatchObject([{ result: 'done' }, { result: 'done' }]);
  expect([existsSync(join(meeting, 'a')), outside.requests]).toEqual([true, []]);
});

test('npm does not look for a newer npm, which would leave each job with a warning', async () => {
  const job = await cell().tries(['test "$(npm config get update-notifier)" = false']);
  expect(job).toMatchObject({ worked: [expect.any(String)], warnings: [] });
});
