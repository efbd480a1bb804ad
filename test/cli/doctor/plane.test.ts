// What the doctor finds on a plane, and in its runners, jobs and runs.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { VERSION } from '../../../src/protocol/version.ts';
import { json, scriptedServer } from '../../client/scripted-server.ts';
import { isAlive } from '../../fakes/fake-agents.ts';
import { ownSandbox, sandboxWithUp } from '../sandbox.ts';
import { visitDoctor } from './visit.ts';

const healthy = sandboxWithUp();

const session = (prompt, more) => ({ type: 'session', payload: { prompt, backend: 'claude' }, ...more });

test("a healthy machine has no fault, with the admin's token or a runner's", async () => {
  expect((await visitDoctor(healthy)).faults).toEqual([]);
  const { token } = await healthy.up.client.tokens.create({ role: 'runner', name: 'laptop' });
  expect((await visitDoctor(healthy, { env: { BIFROST_TOKEN: token } })).faults).toEqual([]);
});

test('a wrong token and a missing one are named', async () => {
  const wrong = await visitDoctor(healthy, { env: { BIFROST_TOKEN: 'made-up-token' } });
  expect(wrong.faults).toEqual(['token']);
  expect(wrong.of('token')).toMatch(/refuses BIFROST_TOKEN.*bifrost login http/);
  const missing = await visitDoctor(ownSandbox(), { env: { BIFROST_URL: healthy.up.url } });
  expect(missing.of('token')).toMatch(/^fault: There is no token/);
});

test('a wrong clock and releases that are out of step are named', async () => {
  const now = new Date(Date.now() + 3_600_000).toISOString();
  const runners = [{ name: 'old', online: true, version: '0.9.0', backends: [], holds: [], activeJobs: 0, slots: 1 }];
  const newer = VERSION.replace(/\d+$/, '999');
  const { url } = await scriptedServer(json({ activeJobs: 0, version: newer, now }), json({ runners }));
  const { of } = await visitDoctor(ownSandbox(), { env: { BIFROST_URL: url, BIFROST_TOKEN: 'made-up-token' } });
  expect(of('clock')).toMatch(/^fault: .*5\dm.* behind.*time sync/);
  expect(of('versions')).toMatch(/^note: This command is at .*\nfault: The runner old is at 0\.9\.0, behind/);
});

test('jobs are one finding for each cause, however else they differ', async () => {
  const sandbox = ownSandbox();
  const { client } = await sandbox.serve();
  await sandbox.runner();
  await expect.poll(async () => (await client.health()).online).toBe(true);
  await client.runners.drain('laptop');
  const job = (payload) => ({ type: 'session', payload: { prompt: 'Go', ...payload } });
  await client.jobs.submitAll([job({}), job({ model: 'haiku' }), job({ worktree: { setup: 'make' } })]);
  expect((await visitDoctor(sandbox)).of('jobs').split(/\n(?=fault)/)).toEqual([
    expect.stringMatching(/^fault: Job \w+ and 1 like it are stuck.*draining/),
    expect.stringMatching(/^fault: Job \w+ is stuck.*BIFROST_SHELL/s),
  ]);
});

test('a held backend, stuck jobs and a dead runner are named, and the report has no secret and no prompt', async () => {
  const sandbox = ownSandbox();
  const { client, token } = await sandbox.serve({ env: { BIFROST_HEARTBEAT_SECONDS: '0.5' } });
  expect((await visitDoctor(sandbox)).of('runners')).toMatch(/^fault: No runner/);

  const runner = await sandbox.runner();
  await client.jobs.wait((await client.jobs.submit(session('Private plans\n@fail auth'))).id);
  await client.jobs.submitAll([1, 2, 3].map(() => session('Private plans', { labels: ['gpu'] })));
  await runner.kill();
  await expect.poll(async () => (await client.health()).online).toBe(false);

  const env = { GEMINI_API_KEY: 'made-up-key', BIFROST_TOKN: 'made-up-token', BIFROST_SLOTS: '3' };
  const { of, bundle } = await visitDoctor(sandbox, { env }, ['--bundle']);
  expect(of('holds')).toMatch(/^fault: claude on laptop is held \(auth\).*runners release laptop --backend claude$/s);
  expect(of('jobs')).toMatch(/^fault: Job \w+ and 2 like it are stuck.*BIFROST_LABELS=gpu$/);
  expect(of('runners')).toMatch(/^fault: laptop is offline.*last heartbeat was \w+ ago.*bifrost runner/);

  const report = readFileSync(bundle, 'utf8');
  expect(report).not.toMatch(new RegExp(`made-up|Private plans|${token}`));
  expect(JSON.parse(report).settings).toMatchObject({ GEMINI_API_KEY: '[set]', BIFROST_SLOTS: '3' });
  expect(JSON.parse(report).jobs).toContainEqual(expect.objectContaining({ errorKind: 'auth' }));
});

test('--fix ends the workerd of a plane that was killed', async () => {
  const sandbox = ownSandbox();
  const plane = await sandbox.serve();
  const { host, workerd } = plane.planePids();
  plane.signal('SIGSTOP');
  process.kill(host, 'SIGKILL');
  await plane.kill();
  expect((await visitDoctor(sandbox)).of('port')).toContain(
    `fault: A plane that was killed has left workerd running (process ${workerd})`,
  );
  expect((await visitDoctor(sandbox, {}, ['--fix'])).of('port')).toMatch(/^ok: /);
  expect(isAlive(workerd)).toBe(false);
});
