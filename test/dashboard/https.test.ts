// The plane speaks plain HTTP, and all of its users reach it through a proxy that ends TLS.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SOCKET_PATH } from '../../src/protocol/exchange.ts';
import { FEED_PATH } from '../../src/protocol/feed.ts';
import { card, press, textOf, useDashboard } from './dashboard.ts';
import { startTlsProxy } from './tls-proxy.ts';

const dashboard = useDashboard('serve');
const { sandbox, gate } = dashboard;
let proxy: Awaited<ReturnType<typeof startTlsProxy>>;
let env: Record<string, string>;

beforeAll(async () => {
  proxy = await startTlsProxy(dashboard.plane.url, sandbox.root);
  env = { BIFROST_URL: proxy.url, BIFROST_TOKEN: dashboard.plane.token, NODE_EXTRA_CA_CERTS: proxy.certificate };
  await sandbox.runner({ env });
});
afterAll(() => proxy.close());

test('a runner holds its socket, and a command follows a job as it writes', async () => {
  await expect.poll(proxy.socketPaths).toContain(SOCKET_PATH);
  const midway = gate();
  const following = sandbox.start(['submit', `@say First\n${midway.step}\n@say Later`, '--follow'], { env });
  await following.printed('First');
  midway.open();
  expect(await following.exited).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/First\s+Later/) });
});

test('a browser gets a Secure cookie, with which it hears news, watches a job, stops it and signs out', async () => {
  const page = await dashboard.visitor({ ignoreHTTPSErrors: true });
  await page.goto((await sandbox.bifrost(['open'], { env })).stdout.trim());
  await textOf(page.getByRole('heading', { level: 1 })).toBe('Overview');
  expect(page.url()).toBe(`${proxy.url}/`);
  expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true, sameSite: 'Strict' }]);

  await page.goto(`${proxy.url}/remote`);
  await expect.poll(proxy.socketPaths).toContain(FEED_PATH);
  const midway = gate();
  const job = await dashboard.submit('Behind TLS', ['@say First', midway.step, '@say Later', '@hang']);
  await page.getByRole('link', { name: 'Behind TLS' }).click();
  await textOf(card(page, 'Output')).toContain('First');
  midway.open();
  await textOf(card(page, 'Output')).toContain('Later');
  await press(page, 'Stop');
  await expect.poll(() => dashboard.statusOf(job)).toBe('cancelled');

  await page.goto(`${proxy.url}/settings`);
  await press(page, 'Sign out');
  await expect.poll(() => page.context().cookies()).toEqual([]);
});

test('a certificate that is not trusted is named with its fix, by a command and by a runner', async () => {
  const untrusting = { ...env, NODE_EXTRA_CA_CERTS: undefined };
  const advice = /certificate.*NODE_EXTRA_CA_CERTS/is;
  expect(await sandbox.bifrost(['list'], { env: untrusting })).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(advice),
  });
  const runner = await sandbox.runner({ env: { ...untrusting, BIFROST_RUNNER_NAME: 'wary' }, online: false });
  await expect.poll(runner.output).toMatch(advice);
});
