// The checkout is an ordinary wrangler project too.
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { inPackage } from '../../src/local/package-root.ts';
import { ownSandbox } from '../cli/sandbox.ts';
import { freePort } from './free-port.ts';

const OFFLINE = { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true', CLOUDFLARE_CF_FETCH_ENABLED: 'false' };

/** A copy that has never been built. */
function freshCheckout(sandbox) {
  const cwd = sandbox.newFolder('checkout');
  for (const path of ['src', 'migrations', 'package.json', 'tsconfig.json', 'wrangler.toml']) {
    cpSync(inPackage(path), join(cwd, path), { recursive: true });
  }
  symlinkSync(inPackage('node_modules'), join(cwd, 'node_modules'));
  return { cwd, env: OFFLINE, program: [inPackage('node_modules/.bin/wrangler')] };
}

test('wrangler deploy --dry-run builds the Worker and the dashboard', async () => {
  const sandbox = ownSandbox();
  const { exitCode, stdout, stderr } = await sandbox.bifrost(['deploy', '--dry-run'], freshCheckout(sandbox));
  expect(stdout + stderr).toMatch(/Total Upload.*COORDINATOR.*ASSETS/s);
  expect(exitCode).toBe(0);
});

test('wrangler dev runs a job and serves the dashboard', async () => {
  const sandbox = ownSandbox();
  const wrangler = freshCheckout(sandbox);
  const [url, token] = [`http://127.0.0.1:${await freePort()}`, 'made-up-token'];
  writeFileSync(join(wrangler.cwd, '.dev.vars'), `BIFROST_TOKEN=${token}\n`);
  expect((await sandbox.bifrost(['d1', 'migrations', 'apply', 'bifrost', '--local'], wrangler)).exitCode).toBe(0);
  const address = ['--ip', '127.0.0.1', '--port', new URL(url).port, '--inspector-port', '0'];
  await sandbox.start(['dev', ...address], wrangler).printed('Ready on');

  await sandbox.runner({ env: { BIFROST_URL: url, BIFROST_TOKEN: token }, online: false });
  const { jobs } = createClient({ url, token });
  const { id } = await jobs.submit({ type: 'session', payload: { prompt: '@say Hello' } });
  expect((await jobs.wait(id)).status).toBe('done');
  expect(await (await fetch(url)).text()).toContain('<title>Bifrost');
});
