import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { inPackage } from '../../src/local/package-root.ts';
import { ownSandbox } from '../cli/sandbox.ts';
import { npm } from './npm.ts';

/** Uses the installed command as a new user would, outside the checkout. */
async function expectToWork(sandbox, bin) {
  const options = { program: ['bifrost'], env: { PATH: `${bin}:${sandbox.agents.environment.PATH}` } };
  const up = await sandbox.up(options);
  expect(await sandbox.json(['submit', '@say Hello', '--follow'], options)).toMatchObject({ status: 'done' });
  expect(up.output()).not.toContain('npx');

  const page = await (await fetch(up.url)).text();
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], up.url));
  expect(script.headers.get('content-type')).toContain('javascript');
  expect((await sandbox.json(['doctor'], options)).checks.filter(({ ok }) => !ok)).toEqual([]);
  expect((await up.stop()).exitCode).toBe(0);
  return options;
}

test('installed from the tarball, it runs a job, serves the dashboard, and packs a deploy', async () => {
  const sandbox = ownSandbox();
  const [packed, prefix] = [sandbox.newFolder('packed'), sandbox.newFolder('global')];
  await npm(['pack', '--ignore-scripts', '--pack-destination', packed]);
  await npm(['install', '--global', '--prefix', prefix, join(packed, readdirSync(packed)[0])], packed);
  const installed = join(prefix, 'lib/node_modules/bifrost-jobs');
  expect(['src', 'node_modules/wrangler'].filter((path) => existsSync(join(installed, path)))).toEqual([]);
  const { program, env } = await expectToWork(sandbox, join(prefix, 'bin'));

  // Here wrangler comes through npx, which needs the user's registry.
  const settings = ['userconfig', 'cache', 'registry'].map(async (name) => [
    `npm_config_${name}`,
    (await npm(['config', 'get', name])).stdout,
  ]);
  const network = Object.entries(process.env).filter(([name]) =>
    /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
  );
  const withNpm = { ...env, ...Object.fromEntries([...(await Promise.all(settings)), ...network]) };
  const { report } = await sandbox.json(['deploy', '--dry-run'], { program, env: withNpm });
  expect(report).toMatch(/Total Upload.*COORDINATOR.*ASSETS/s);
});

test('installed from a git URL, it builds itself, runs a job and serves the dashboard', async () => {
  const sandbox = ownSandbox();
  const [repository, project] = [sandbox.newFolder('repository'), sandbox.newFolder('project')];
  // A repository of the files as they are now, committed or not.
  const git = (...args) => execa('git', ['--git-dir', join(repository, '.git'), '--work-tree', inPackage(), ...args]);
  await execa('git', ['init', repository]);
  await git('add', '--all');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--no-gpg-sign', '-m', 'Now');

  await npm(['install', '--prefix', project, `git+${pathToFileURL(repository)}`], project);
  await expectToWork(sandbox, join(project, 'node_modules/.bin'));
});
