import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { checkAddress } from '../../src/local/address.ts';
import { expectError, ownSandbox } from '../cli/sandbox.ts';
import { hang, scriptedServer } from '../client/scripted-server.ts';
import { isAlive } from '../fakes/fake-agents.ts';
import { PROGRAM } from './harness.ts';

const NO_CLIS = { CLAUDE_PATH: '/absent/claude', GEMINI_PATH: '/absent/gemini', CODEX_PATH: '/absent/codex' };

const session = (prompt, more) => ({ type: 'session', payload: { prompt }, ...more });

async function runFirstCommand(sandbox, up, cwd) {
  await up.printed('--follow');
  return sandbox.bifrost([], { program: ['sh', '-c', /^ {2}(.*--follow)$/m.exec(up.output())[1]], cwd });
}

describe('starting', () => {
  test('up says where it listens and what it found, and its first command works', async () => {
    const sandbox = ownSandbox();
    const up = await sandbox.up({ env: { CLAUDE_PATH: NO_CLIS.CLAUDE_PATH } });
    expect(await runFirstCommand(sandbox, up)).toMatchObject({ exitCode: 0, stdout: 'Earlier user turns: 0\n' });
    expect(up.output()).toMatch(new RegExp(`Listening +${up.url}\n`));
    expect(up.output()).toMatch(/Claude Code +.*not found.*CLAUDE_PATH.*\nGemini CLI +\/.*agent-cli.mjs\n/);
    expect(up.output()).not.toContain('npx');
    expect(up.output()).not.toContain(up.token);

    const modes = ['', 'data', 'token', 'connection.json'].map(
      (name) => statSync(join(sandbox.home, name)).mode & 0o777,
    );
    expect(modes).toEqual([0o700, 0o700, 0o600, 0o600]);
    expect(readFileSync(join(sandbox.home, 'token'), 'utf8').trim()).toBe(up.token);
  });

  test('up prints a link that signs in, but not into the log of a service', async () => {
    const up = await ownSandbox().up();
    const [, code] = /#sign-in=(\S+)/.exec(up.output());
    expect(await up.client.sessions.signIn({ code })).toMatchObject({ role: 'admin' });
    await up.restart({ env: { JOURNAL_STREAM: '8:1234' } });
    expect(up.output()).toMatch(/Dashboard +http[^#]+ \(to sign in: /);
  });

  test('with no CLI, in a folder that is no root, the first command is a shell job and the rest fail as spawn', async () => {
    const sandbox = ownSandbox();
    const env = { ...NO_CLIS, BIFROST_HOME: sandbox.newFolder('other home') };
    const up = await sandbox.up({ env, cwd: '/' });
    expect(await runFirstCommand(sandbox, up, '/')).toMatchObject({ exitCode: 0, stdout: 'Hello from Bifrost\n' });

    const { exitCode, stdout } = await sandbox.bifrost(['submit', 'Hello', '-b', 'gemini', '--scratch'], { env });
    expect(stdout).toContain('GEMINI_PATH');
    expect(exitCode).toBe(1);
    expect((await up.client.jobs.page({ limit: 1 })).jobs).toMatchObject([{ status: 'failed', errorKind: 'spawn' }]);
  });

  test('it starts through a wrapper that imports it, as PM2 does, and through a symlink', async () => {
    const sandbox = ownSandbox();
    const [link, wrapper] = [join(sandbox.root, 'bifrost'), join(sandbox.root, 'wrapper.cjs')];
    symlinkSync(PROGRAM, link);
    writeFileSync(wrapper, `import(${JSON.stringify(PROGRAM)});`);
    const up = await sandbox.up({ program: ['node', wrapper] });
    expect((await up.client.health()).online).toBe(true);
    await up.restart({ program: [link] });
    expect((await up.client.health()).online).toBe(true);
  });

  test('a flag wins over the environment, and that over .env', async () => {
    const sandbox = ownSandbox();
    const lines = [
      '\uFEFFBIFROST_SLOTS=3',
      'export BIFROST_PERMISSIONS="Read"',
      'BIFROST_TOKEN = token-in-a-file',
      'BIFROST_RUNNER_NAME=a',
    ];
    writeFileSync(join(sandbox.folder, '.env'), lines.join('\r\n'));
    const up = await sandbox.up({
      args: ['--name', 'flagged', '--json'],
      env: { BIFROST_SLOTS: '5', BIFROST_TOKEN: '' },
    });
    expect(JSON.parse(up.output().split('\n')[0])).toMatchObject({ url: up.url, runner: { shell: true } });
    expect(up.token).toBe('token-in-a-file');
    expect((await sandbox.json(['runners'])).runners).toMatchObject([
      { name: 'flagged', slots: 5, permissions: 'read' },
    ]);
  });

  test.each([
    [{ BIFROST_PORT: '70000' }, 2, 'BIFROST_PORT (--port) must be a number from 0 to 65535, not "70000".'],
    [{ BIFROST_HEARTBEAT_SECONDS: 'often' }, 1, 'BIFROST_HEARTBEAT_SECONDS must be a number from 0.1 to 3600'],
    [{ BIFROST_SLOTS: '0' }, 2, 'BIFROST_SLOTS must be a whole number'],
    [{ BIFROST_TOKEN: 'hemmelig-nøkkel' }, 1, 'BIFROST_TOKEN can hold only'],
    [{ BIFROST_HOME: `${PROGRAM}/home` }, 1, 'Set BIFROST_HOME to a folder'],
  ])('the setting %j gets one line, and leaves nothing running', async (env, exitCode, words) => {
    const sandbox = ownSandbox();
    expectError(await sandbox.bifrost(['up'], { env }), exitCode, words);
    expect(sandbox.livePids()).toEqual([]);
  });

  test.each([
    ['--port', 'abc', 'BIFROST_PORT'],
    ['--slots', 'abc', 'BIFROST_SLOTS'],
    ['--permissions', 'most', 'BIFROST_PERMISSIONS'],
    ['--root', 'shop=', 'has no folder'],
  ])('%s %s is bad input', async (flag, value, words) => {
    expectError(await ownSandbox().bifrost(['up', flag, value]), 2, words);
  });

  test('a taken port gets one line', async () => {
    const { port } = await scriptedServer(hang);
    expectError(
      await ownSandbox().bifrost(['up', '--port', `${port}`]),
      1,
      new RegExp(`Port ${port} .* in use.*BIFROST_PORT`),
    );
  });
});

describe('a running plane', () => {
  test("refuses a second plane on its home, strangers, and Miniflare's own tools", async () => {
    const sandbox = ownSandbox();
    const plane = await sandbox.serve();
    expectError(await sandbox.bifrost(['serve']), 1, `already running on ${sandbox.home} (process ${plane.pid})`);
    expect((await sandbox.bifrost(['list'])).stdout).toBe('No jobs yet.\n');

    expectError(await sandbox.bifrost(['list', '--token', 'wrong']), 4, 'BIFROST_TOKEN');
    const fromOtherHome = ['list', '--url', plane.url, '--home', sandbox.newFolder('other')];
    expectError(await sandbox.bifrost(fromOtherHome), 4, 'set BIFROST_TOKEN');
    for (const path of ['platform-proxy', 'handler/scheduled', 'explorer']) {
      expect((await (await fetch(`${plane.url}/cdn-cgi/${path}`)).json()).type).toMatch(/^urn:bifrost:problem/);
    }
    const workerdArgs = execFileSync('ps', ['-ww', '-o', 'args=', '-p', `${plane.planePids().workerd}`]).toString();
    const [, miniflareServer] = /loopback=(127\.0\.0\.1:\d+)/.exec(workerdArgs);
    await expect(fetch(`http://${miniflareServer}/core/public-url`)).rejects.toThrow('fetch failed');
  });

  test('answers a large request that it refuses unread, and the next one too', async () => {
    const { url, token } = await ownSandbox().serve();
    const submit = (token, chars) => createClient({ url, token }).jobs.submit(session('x'.repeat(chars)));
    await expect(submit('wrong', 1_000_000)).rejects.toMatchObject({ code: 'unauthorized' });
    await expect(submit(token, 3_000_000)).rejects.toMatchObject({ code: 'too_large' });
    expect((await submit(token, 1_000_000)).status).toBe('pending');
  });

  test('names a wrong token or URL to a runner, and to a job the lack of a runner', async () => {
    const sandbox = ownSandbox();
    const plane = await sandbox.serve();
    await (await sandbox.runner({ env: { BIFROST_TOKEN: 'wrong' }, online: false })).printed('BIFROST_TOKEN');
    const elsewhere = await scriptedServer((response) => response.writeHead(404).end());
    await (
      await sandbox.runner({ env: { BIFROST_URL: elsewhere.url, BIFROST_RUNNER_NAME: 'lost' }, online: false })
    ).printed('BIFROST_URL');
    expectError(await sandbox.bifrost(['runner', '--url', elsewhere.url]), 2, 'There is no token for the plane');

    const job = await sandbox.json(['submit', 'Hello']);
    expect(job.why).toMatchObject({ code: 'no_runner', fix: expect.stringContaining('bifrost') });
    await sandbox.runner({ env: { BIFROST_URL: undefined, BIFROST_TOKEN: undefined, BIFROST_RUNNER_NAME: 'found' } });
    expect(await plane.client.jobs.wait(job.id)).toMatchObject({ status: 'done', runnerName: 'found' });
  });

  test('says why a job waits, refuses a wrong type, and retries a wrong model', async () => {
    const sandbox = ownSandbox();
    const up = await sandbox.up({ args: ['--slots', '1'] });
    expectError(await sandbox.bifrost(['submit', 'Go', '--type', 'reserch']), 2, 'session, research, autopilot');

    const failed = await sandbox.json(['submit', '@once fail model', '--model', 'opsu', '--follow']);
    expect(failed).toMatchObject({ errorKind: 'model' });
    const retried = await sandbox.json(['retry', failed.id, '--model', 'sonnet', '--follow']);
    expect(retried).toMatchObject({ status: 'done', model: 'sonnet', parentId: failed.id });

    await up.client.jobs.submit(session('@hang'));
    expect((await sandbox.json(['submit', 'Next'])).why.code).toBe('runner_busy');
    expect((await sandbox.json(['submit', 'Next', '--label', 'gpu'])).why.code).toBe('no_labels');
  });

  test("writes the Worker's own lines to its log", async () => {
    const up = await ownSandbox().up();
    await up.client.jobs.wait((await up.client.jobs.submit(session('@limit 2'))).id);
    await expect
      .poll(up.log)
      .toContainEqual(expect.objectContaining({ level: 'info', message: '[retry] Fired 1 retry(s)' }));
  });
});

describe('stopping and dying', () => {
  test('Ctrl-C hands the job back before the plane stops, and the next start finishes it', async () => {
    const sandbox = ownSandbox();
    const up = await sandbox.up();
    const { id } = await up.client.jobs.submit(session('@say One\n@hang\n@say Two'));
    await expect.poll(() => up.client.jobs.log(id)).toContain('One');
    const { token } = up;

    up.pressCtrlC();
    expect((await up.exited).exitCode).toBe(0);
    expect(up.log().filter(({ level }) => level === 'error')).toEqual([]);
    expect(sandbox.livePids()).toEqual([]);

    const plane = await sandbox.serve();
    expect(plane.token).toBe(token);
    expect((await plane.client.jobs.get(id)).status).toBe('pending');
    await sandbox.runner();
    expect(await plane.client.jobs.wait(id)).toMatchObject({ status: 'done', attempt: 1 });
  });

  test('kill -9 of up takes workerd with it', async () => {
    const sandbox = ownSandbox();
    await (await sandbox.up()).kill();
    await expect.poll(sandbox.livePids).toEqual([]);
  });

  test('a workerd that is orphaned all the same is ended by the next start, and no job is lost', async () => {
    const up = await ownSandbox().up();
    const job = await up.client.jobs.submit(session('Later', { scheduledAt: '2099-01-01T00:00:00Z' }));
    const { host, workerd } = up.planePids();
    up.signal('SIGSTOP');
    process.kill(host, 'SIGKILL');
    await up.kill();
    expect(isAlive(workerd)).toBe(true);

    await up.restart();
    expect(isAlive(workerd)).toBe(false);
    expect(up.output()).toContain('orphaned workerd');
    expect(await up.client.jobs.get(job.id)).toEqual(job);
  });

  test('a workerd that dies is started again, and a viewer gets every line once', async () => {
    const sandbox = ownSandbox();
    const up = await sandbox.up();
    const viewer = sandbox.start([
      'submit',
      '-b',
      'shell',
      '-f',
      'seq 1 3; until [ -e go ]; do sleep 0.05; done; seq 4 6',
    ]);
    await viewer.printed('1\n2\n3\n');
    process.kill(up.planePids().workerd, 'SIGKILL');
    writeFileSync(join(sandbox.folder, 'go'), '');

    expect(await viewer.exited).toMatchObject({ exitCode: 0, stdout: '1\n2\n3\n4\n5\n6\n' });
    expect(up.output()).toContain('workerd ended with SIGKILL');
  });

  test('a workerd that cannot be started again ends the plane with one line', async () => {
    const sandbox = ownSandbox();
    const plane = await sandbox.serve();
    plane.signal('SIGSTOP');
    const { workerd } = plane.planePids();
    process.kill(workerd, 'SIGKILL');
    const port = Number(new URL(plane.url).port);
    await expect.poll(() => checkAddress('127.0.0.1', port)).toBeUndefined();
    const squatter = createServer().listen(port, '127.0.0.1');
    onTestFinished(() => void squatter.close());
    await once(squatter, 'listening');
    plane.signal('SIGCONT');
    expectError({ ...(await plane.exited), stdout: '' }, 1, 'already in use');
  });
});
