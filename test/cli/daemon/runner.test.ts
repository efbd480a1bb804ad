// A runner on another machine: how it gets to the plane, and how it is started again.
import { once } from 'node:events';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startTlsProxy } from '../../dashboard/tls-proxy.ts';
import { createSandbox } from '../../e2e/harness.ts';
import { expectError, ownSandbox } from '../sandbox.ts';

const sandbox = createSandbox();
let plane = null;
beforeAll(async () => {
  plane = await sandbox.serve();
});
afterAll(sandbox.close);

/** Whatever host it is asked for, it leads to the plane. */
async function forwardProxy(target = plane.url) {
  const seen = [];
  const { port } = new URL(target);
  const isKnown = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa('me:p@ss')}`;
  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    seen.push(`${method} ${url} ${headers['user-agent']}`);
    const path = url.replace(/^http:\/\/[^/]+/, '');
    const onward = request({ host: '127.0.0.1', port, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('connect', (incoming, socket) => {
    if (!isKnown(incoming)) return socket.on('error', () => {}).end('HTTP/1.1 407 Who are you\r\n\r\n');
    const onward = connect(Number(port), '127.0.0.1');
    socket.once('data', (handshake) => seen.push(`CONNECT ${incoming.url} ${handshake}`));
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    for (const [from, to] of [
      [socket, onward],
      [onward, socket],
    ]) {
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, host: `127.0.0.1:${server.address().port}` };
}

test("commands, and a runner's requests and socket, go through the proxy and say who they are", async () => {
  const { seen, host } = await forwardProxy();
  const env = { BIFROST_URL: 'http://plane.invalid', BIFROST_TOKEN: plane.token, http_proxy: `me:p%40ss@${host}` };
  const runner = await sandbox.runner({ env });
  await expect.poll(() => seen).toContainEqual(expect.stringMatching(/^CONNECT plane.invalid:80 .*bifrost\/\d/s));
  expect(await sandbox.json(['submit', '@say Hello', '--follow'], { env })).toMatchObject({ status: 'done' });
  expect(seen).toContainEqual(expect.stringMatching(/^GET http:..plane.invalid.*stream bifrost\//));
  await runner.stop();

  const refused = { ...env, BIFROST_URL: 'https://plane.invalid', HTTPS_PROXY: host };
  expectError(await sandbox.bifrost(['list'], { env: refused }), 3, `through the proxy ${host}: it answered 407`);
});

test('a plane behind TLS is reached through a tunnel, unless NO_PROXY names it', async () => {
  const secure = await startTlsProxy(plane.url, sandbox.newFolder('tls'));
  onTestFinished(secure.close);
  const { seen, host } = await forwardProxy(secure.url);
  const env = {
    BIFROST_URL: secure.url,
    BIFROST_TOKEN: plane.token,
    NODE_EXTRA_CA_CERTS: secure.certificate,
    HTTPS_PROXY: `me:p%40ss@${host}`,
  };
  expect((await sandbox.bifrost(['list'], { env: { ...env, NO_PROXY: '127.0.0.0/8' } })).exitCode).toBe(0);
  expect(seen).toEqual([]);

  const runner = await sandbox.runner({ env });
  await expect.poll(secure.socketPaths).toHaveLength(1);
  expect(await sandbox.json(['submit', '@say Hello', '--follow'], { env })).toMatchObject({ status: 'done' });
  expect(seen.length).toBeGreaterThan(3);
  await runner.stop();
});

test('a runner that has joined is started again by bifrost runner alone, until a logout', async () => {
  const { token } = await plane.client.tokens.create({ name: 'attic', role: 'runner' });
  const BIFROST_HOME = sandbox.newFolder('attic');
  const first = await sandbox.runner({ env: { BIFROST_HOME, BIFROST_TOKEN: token, BIFROST_RUNNER_NAME: 'attic' } });
  await first.printed('joined.json');
  await first.stop();
  expect(statSync(join(BIFROST_HOME, 'joined.json')).mode & 0o777).toBe(0o600);

  const env = { BIFROST_HOME, BIFROST_URL: undefined, BIFROST_TOKEN: undefined, BIFROST_RUNNER_NAME: undefined };
  const again = await sandbox.runner({ env });
  expect(again.output()).toMatch(/Runner +attic/);
  await again.stop();

  expectError(await sandbox.bifrost(['runner', '--url', 'http://127.0.0.1:1'], { env }), 2, 'There is no token');
  await sandbox.bifrost(['logout'], { env });
  expect(existsSync(join(BIFROST_HOME, 'joined.json'))).toBe(false);
});

test('a line of .env that has no effect is warned of at the start', async () => {
  const cwd = sandbox.newFolder('slips');
  const slips = [
    'BIFROST_PERMISSION=read',
    'bifrost_permissions=read',
    'set BIFROST_PERMISSIONS=read',
    '$env:BIFROST_SLOTS = 1',
    'BIFROST_READ_ONLY=1',
  ];
  writeFileSync(join(cwd, '.env'), [...slips, '# BIFROST_SHELL=1', 'PORT=3000', 'export BIFROST_SLOTS=3'].join('\r\n'));
  const runner = await sandbox.runner({ cwd });
  await runner.stop();
  expect(runner.log().flatMap(({ level, message }) => (level === 'warn' ? message : []))).toEqual([
    expect.stringMatching(/^Line 3 of .* ignored. Write it as BIFROST_PERMISSIONS=VALUE$/),
    expect.stringMatching(/^Line 4 of .* ignored. Write it as BIFROST_SLOTS=VALUE$/),
    'BIFROST_PERMISSION is set, but nothing reads it. Rename it to BIFROST_PERMISSIONS.',
    'bifrost_permissions is set, but nothing reads it. Rename it to BIFROST_PERMISSIONS.',
    expect.stringMatching(/^BIFROST_READ_ONLY is set, but nothing reads it/),
  ]);
});

test('on Windows a runner says to use WSL', async () => {
  const NODE_OPTIONS = `--import=data:text/javascript,Object.defineProperty(process,'platform',{value:'win32'})`;
  expectError(await sandbox.bifrost(['runner'], { env: { NODE_OPTIONS } }), 1, 'WSL');
});

test('a plane that starts here says that --url has no effect on it', async () => {
  const plane = await ownSandbox().serve({ args: ['--url', 'http://127.0.0.1:1'] });
  expect(plane.output()).toContain('--url has no effect');
});
