import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { inPackage } from '../../src/local/package-root.ts';
import { ownSandbox } from '../cli/sandbox.ts';
import { installFull } from './installed.ts';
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
  const { prefix } = await installFull(sandbox);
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

test('a pack ships nothing that an earlier build left behind', async () => {
  const sandbox = ownSandbox();
  // A copy, since other tests are running the checkout's own programs.
  const [copy, packed] = [sandbox.newFolder('copy'), sandbox.newFolder('packed')];
  const { stdout: files } = await execa({ cwd: inPackage(), lines: true })`git ls-files -co --exclude-standard`;
  for (const file of files.filter((file) => existsSync(inPackage(file)))) cpSync(inPackage(file), join(copy, file));
  symlinkSync(inPackage('node_modules'), join(copy, 'node_modules'));
  for (const file of ['dist/node/left-behind.js', 'dist/types/left-behind.d.ts']) {
    mkdirSync(dirname(join(copy, file)), { recursive: true });
    writeFileSync(join(copy, file), '');
  }

  await npm(['pack', '--pack-destination', packed], copy);
  const { stdout: shipped } = await execa({ cwd: packed })`tar -tzf ${readdirSync(packed)[0]}`;
  expect(shipped).toContain('dist/node/bifrost.js');
  expect(shipped).toContain('dist/types/src/client/index.entry.d.ts');
  expect(shipped).not.toContain('left-behind');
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
