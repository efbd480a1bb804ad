import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { storedLogin } from '../../../src/cli/connection.ts';
import { PROGRAM } from '../../e2e/harness.ts';
import { FAKE_CLI } from '../../fakes/fake-agents.ts';
import { expectError, ownSandbox } from '../sandbox.ts';

const AWKWARD = `100% "mine" & <$HOME>`;

const has = (program) => which.sync(program, { nothrow: true }) !== null;

test('it records PATH, the flags and where each CLI is, but no secret and nothing of .env', async () => {
  const { json, newFolder, folder, home } = ownSandbox();
  const bin = newFolder('bin');
  symlinkSync(FAKE_CLI, join(bin, 'claude'));
  writeFileSync(join(folder, '.env'), `GEMINI_PATH=${FAKE_CLI}\nBIFROST_LABELS=gpu`);
  const secrets = { GEMINI_API_KEY: 'made-up-key', BIFROST_TOKEN: 'made-up-token', OPENAI_API_KEY: 'made-up-unused' };
  const env = { ...secrets, PATH: `${bin}:.:${bin}`, CLAUDE_PATH: undefined, GEMINI_PATH: undefined };

  const { file, missingSecrets } = await json(['service', '--manager', 'pm2', '--slots', '4'], { env });
  const [app] = JSON.parse(readFileSync(file, 'utf8')).apps;
  expect(app).toMatchObject({ name: 'bifrost-api', script: PROGRAM, args: ['up'], cwd: folder });
  expect(app.env).toMatchObject({
    PATH: bin,
    CLAUDE_PATH: join(bin, 'claude'),
    BIFROST_SLOTS: '4',
    BIFROST_HOME: home,
  });
  expect(JSON.stringify(app)).not.toMatch(/made-up|GEMINI_PATH|LABELS/);
  expect(missingSecrets).toEqual(['GEMINI_API_KEY', 'BIFROST_TOKEN']);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  rmSync(join(bin, 'claude'));
  expect((await json(['doctor'])).checks).toContainEqual({
    name: 'service',
    ok: false,
    detail: expect.stringContaining(`${bin}/claude, which is gone`),
    fix: expect.stringContaining('bifrost service up --manager pm2'),
  });
});

test("nothing is recorded that lasts only as long as this shell, as fnm's links do", async () => {
  const { json, newFolder } = ownSandbox();
  const [bin, link] = [newFolder('fnm/v22/bin'), join(newFolder('fnm_multishells'), '4242_17')];
  symlinkSync(join(bin, '..'), link);
  symlinkSync(FAKE_CLI, join(bin, 'claude'));
  symlinkSync(process.execPath, join(bin, 'node'));
  const env = { PATH: `${link}/bin`, CLAUDE_PATH: undefined, BIFROST_TREE: 'of-this-shell' };
  const { text } = await json(['service', '--manager', 'pm2', '--print'], { env });
  expect(JSON.parse(text).apps[0].env).toMatchObject({ PATH: bin, CLAUDE_PATH: join(bin, 'claude') });
  expect(text).not.toMatch(/fnm_multishells|of-this-shell/);
});

test("a runner's pasted variables become its service, with the token kept as the login", async () => {
  const { json, home } = ownSandbox();
  const env = { BIFROST_URL: 'https://plane.example', BIFROST_TOKEN: 'made-up-token' };
  const { file, missingSecrets } = await json(['service', 'runner', '--manager', 'systemd'], { env });
  expect(readFileSync(file, 'utf8')).not.toContain(env.BIFROST_TOKEN);
  expect(storedLogin(home)).toMatchObject({ url: env.BIFROST_URL, token: env.BIFROST_TOKEN });
  expect(missingSecrets).toEqual([]);
});

test.skipIf(!has('systemd-analyze'))(
  'systemd reads the unit as it was meant, whatever the folder is called',
  async () => {
    const { json, newFolder } = ownSandbox();
    const cwd = newFolder(AWKWARD);
    const { file } = await json(['service', '--manager', 'systemd', '--allow', AWKWARD], { cwd });
    const env = { PATH: process.env.PATH, SYSTEMD_LOG_LEVEL: 'debug', XDG_RUNTIME_DIR: newFolder('run') };
    const { status, stdout } = spawnSync('systemd-analyze', ['--user', 'verify', file], { env, encoding: 'utf8' });
    const read = [
      `WorkingDirectory: ${cwd}`,
      `Environment: BIFROST_ALLOW=${AWKWARD}`,
      'KillMode: mixed',
      'Restart: always',
    ];
    expect(stdout.split('\n').map((line) => line.trim())).toEqual(expect.arrayContaining(read));
    expect(status).toBe(0);
  },
);

test.skipIf(!has('python3'))('a plist parser reads the launchd agent as it was meant', async () => {
  const { json, newFolder } = ownSandbox();
  const cwd = newFolder(AWKWARD);
  const { file } = await json(['service', 'serve', '--manager', 'launchd'], { cwd });
  const toJson = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  expect(JSON.parse(spawnSync('python3', ['-c', toJson, file]).stdout)).toMatchObject({
    ProgramArguments: [expect.stringMatching(/node$/), PROGRAM, 'serve'],
    WorkingDirectory: cwd,
    KeepAlive: true,
    ExitTimeOut: 60,
  });
});

test('--print, a bad setting and a runner with no token write nothing', async () => {
  const { bifrost, home } = ownSandbox();
  expect((await bifrost(['service', '--manager', 'pm2', '--print'])).stdout).toContain('"bifrost-api"');
  expectError(await bifrost(['service', '--slots', 'many']), 2, 'BIFROST_SLOTS');
  expectError(await bifrost(['service', 'runner']), 2, 'no token');
  expect(existsSync(home)).toBe(false);
});
