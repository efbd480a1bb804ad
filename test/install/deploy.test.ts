import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { ownSandbox } from '../cli/sandbox.ts';
import { ACCOUNT, fakeCloudflare } from '../fakes/cloudflare.ts';

const MIGRATIONS = readdirSync('migrations').flatMap((name) => (name.endsWith('.sql') ? 'migrate' : []));

async function emptyAccount() {
  const sandbox = ownSandbox();
  const cloudflare = await fakeCloudflare(sandbox.newFolder('cloudflare'));
  onTestFinished(cloudflare.close);
  /** Its error is logged, so that a test that fails shows it. */
  async function deploy(args = [], env = {}) {
    const command = ['deploy', '--json', '--url', cloudflare.planeUrl, ...args];
    const { exitCode, stdout, stderr } = await sandbox.bifrost(command, { env: { ...cloudflare.environment, ...env } });
    console.log(stderr);
    return { exitCode, ...JSON.parse(stdout || stderr) };
  }
  return { sandbox, cloudflare, deploy, secret: () => cloudflare.binding('BIFROST_TOKEN').text };
}

test('an empty account becomes a plane that runs a job, and an upgrade keeps its jobs, token and settings', async () => {
  const { sandbox, cloudflare, deploy, secret } = await emptyAccount();
  const first = await deploy(['--var', 'BIFROST_BACKEND=codex']);
  expect(first).toMatchObject({ exitCode: 0, isNew: true, workersDevUrl: 'https://bifrost.example.workers.dev' });
  expect(cloudflare.changes).toEqual(['create', ...MIGRATIONS, 'upload']);
  expect(cloudflare.worker.migrations.steps).toEqual([{ new_sqlite_classes: ['Coordinator'] }]);
  const token = secret();
  expect(statSync(first.tokenFile).mode & 0o777).toBe(0o600);
  const holders = execFileSync('grep', ['-rlF', token, sandbox.root], { encoding: 'utf8' }).trim().split('\n');
  expect(holders.sort()).toEqual([first.tokenFile, `${sandbox.home}/login.json`]);
  expect(await (await fetch(cloudflare.planeUrl)).text()).toBe(readFileSync('dist/dashboard/index.html', 'utf8'));

  const runner = await sandbox.runner({ online: false });
  const job = await sandbox.json(['submit', '@say Hello', '--follow']);
  expect(job).toMatchObject({ status: 'done', backend: 'codex' });
  await runner.stop();

  cloudflare.changes.length = 0;
  expect(await deploy()).toMatchObject({ exitCode: 0, isNew: false, loggedIn: true });
  expect(cloudflare.changes).toEqual(['upload']);
  expect([secret(), cloudflare.binding('BIFROST_BACKEND').text]).toEqual([token, 'codex']);
  expect((await sandbox.json(['show', job.id])).status).toBe('done');

  const elsewhere = { BIFROST_HOME: sandbox.newFolder('other machine') };
  expect(await deploy([], elsewhere)).toMatchObject({ exitCode: 0, tokenFile: null, loggedIn: false });
  expect(secret()).toBe(token);
  expect(await deploy(['--new-token'], elsewhere)).toMatchObject({ exitCode: 0, loggedIn: true });
  await expect(createClient({ url: cloudflare.planeUrl, token }).runners.list()).rejects.toThrow('does not know');
  expect((await sandbox.bifrost(['list'], { env: elsewhere })).exitCode).toBe(0);
});

test('a deploy that is cut short uploads no Worker ahead of its migrations, and loses no token', async () => {
  const { sandbox, cloudflare, deploy, secret } = await emptyAccount();
  cloudflare.broken = /query/;
  expect(await deploy()).toMatchObject({ exitCode: 1, detail: expect.stringMatching(/migrations apply.*Refused/s) });
  expect(cloudflare.changes).toEqual(['create']);

  Object.assign(cloudflare, { broken: undefined, subdomain: undefined });
  expect((await deploy()).detail).toContain(`https://dash.cloudflare.com/${ACCOUNT.id}/workers/onboarding`);
  const token = secret();

  cloudflare.subdomain = 'example';
  expect(await deploy()).toMatchObject({ exitCode: 0, loggedIn: true });
  expect(secret()).toBe(token);
  expect((await sandbox.bifrost(['list'])).exitCode).toBe(0);
});

test('a missing subdomain, a spent cron quota and a database of another name are told with their fix', async () => {
  const { cloudflare, deploy } = await emptyAccount();
  Object.assign(cloudflare, { broken: /PUT .workers.scripts.\*$/, brokenWith: [10063, 'No subdomain.'] });
  expect((await deploy(['--database', 'jobs'])).detail).toContain('open Workers & Pages once');

  Object.assign(cloudflare, { broken: /schedules/, brokenWith: [10072, 'workers.api.error.too_many_crons'] });
  expect((await deploy(['--database', 'jobs'])).detail).toContain('remove one from another Worker');

  cloudflare.broken = undefined;
  expect(await deploy()).toMatchObject({ exitCode: 2, detail: expect.stringContaining('--database NAME') });
  expect(await deploy(['--database', 'jobs'])).toMatchObject({ exitCode: 0, loggedIn: true });
  expect(cloudflare.databases).toMatchObject([{ name: 'jobs' }]);
});

test('no login, an unclear account and a stranger of the same name are named before anything changes', async () => {
  const { cloudflare, deploy } = await emptyAccount();
  expect((await deploy([], { CLOUDFLARE_API_TOKEN: undefined })).detail).toMatch(
    /not logged in.*npx wrangler@4\S+ login/,
  );

  cloudflare.accounts.push({ id: 'b'.repeat(32), name: 'Work' });
  expect(await deploy()).toMatchObject({ exitCode: 2, detail: expect.stringMatching(/Personal.*Work.*--account/) });
  expect((await deploy(['--account', 'home'])).detail).toContain('no account "home"');

  cloudflare.worker = { bindings: [] };
  expect((await deploy(['--account', 'work'])).detail).toMatch(/account Work has a Worker.*--name/);
  expect((await deploy()).detail).toContain('account Work has a Worker');
  expect(cloudflare.changes).toEqual([]);
});

test('a dry run packs the upload with no login, and sends nothing', async () => {
  const { cloudflare, deploy } = await emptyAccount();
  cloudflare.broken = /./;
  const { exitCode, report } = await deploy(['--dry-run', '--name', 'night'], { CLOUDFLARE_API_TOKEN: undefined });
  expect(report).toMatch(/Total Upload.*COORDINATOR.*DB \(night\).*ASSETS/s);
  expect(exitCode).toBe(0);
});
