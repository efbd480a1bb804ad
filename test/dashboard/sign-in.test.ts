import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { press, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard('serve');
const title = (page) => textOf(page.getByRole('heading', { level: 1 }));

test('the link of `bifrost open` signs one browser in, and leaves nothing in the address bar or the log', async () => {
  const { plane, sandbox } = dashboard;
  const link = (await sandbox.bifrost(['open'])).stdout.trim();
  const [first, second] = [await dashboard.visitor(), await dashboard.visitor()];
  await first.goto(link);
  await title(first).toBe('Overview');
  expect([first.url(), await first.evaluate('document.cookie')]).toEqual([`${plane.url}/`, '']);
  await first.goto('about:blank');
  await first.goto(link);
  await title(first).toBe('Overview');

  await second.goto(link);
  await textOf(second.getByRole('main')).toContain('This link has been used');
  expect(plane.output()).not.toContain(link.split('=')[1]);
});

test('`bifrost open ID --qr` gives a link to that job, and its QR code', async () => {
  const { id } = await dashboard.submit('Linked', 'Hello');
  const { stdout, stderr } = await dashboard.sandbox.bifrost(['open', id.slice(0, 6), '--qr']);
  expect(stdout).toMatch(new RegExp(`^${dashboard.plane.url}/remote/${id}#sign-in=\\w+\\n[█▀▄ \\n]{500,}$`));
  expect(stderr).toContain('A phone cannot reach this address.');
});

test('a pasted token signs in at a deep link, and signing out reaches the other tabs', async () => {
  const page = await dashboard.visitor();
  await page.goto(`${dashboard.plane.url}/settings`);
  await page.getByLabel('Or paste a token').fill('wrong');
  await press(page, 'Sign in');
  await textOf(page.getByRole('alert')).toContain('This plane does not know that token.');
  await page.getByLabel('Or paste a token').fill(dashboard.plane.token);
  await press(page, 'Sign in');
  await title(page).toBe('Settings');

  const other = await page.context().newPage();
  await other.goto(`${dashboard.plane.url}/fleet`);
  await title(other).toBe('Fleet');
  await press(page, 'Sign out');
  await title(page).toBe('Sign in');
  await title(other).toBe('Sign in');
});

test('a client sees only what it may do, until its token is revoked', async () => {
  const { url, client: admin } = dashboard.plane;
  const { token } = await admin.tokens.create({ role: 'client', name: 'phone' });
  const { id } = await dashboard.submit('Waits', 'Hello');
  const page = await dashboard.open(`/remote/${id}`, { client: createClient({ url, token }) });
  const buttons = () => page.getByRole('main').getByRole('button').allInnerTexts();
  expect(await buttons()).toEqual(['Cancel', 'Edit', 'Send']);
  await page.getByRole('link', { name: 'Settings' }).click();
  expect(await page.getByLabel('Default backend').isDisabled()).toBe(true);
  expect(await buttons()).toEqual(['Sign a phone in', 'Sign out']);

  await admin.tokens.revoke('phone');
  await textOf(page.getByRole('main')).toContain('Your sign-in has ended.');
});

test("a deep link gets the page with its policy, and the API's paths never do", async () => {
  const get = (path, accept = 'text/html') => fetch(dashboard.plane.url + path, { headers: { accept } });
  for (const path of ['/', '/remote/abc', '/runs/abc?step=1']) {
    const { status, headers } = await get(path);
    expect([status, headers.get('content-security-policy')]).toEqual([
      200,
      expect.stringContaining("default-src 'none'"),
    ]);
  }
  for (const path of ['/api/nothing', '/jobs', '/jobs/abc', '/health', '/metrics']) {
    expect([path, (await get(path)).headers.get('content-type')]).toEqual([path, expect.stringContaining('json')]);
  }
  expect((await get('/assets/gone.js', '*/*')).status).toBe(404);
});

test('the first load is at most 200 KB gzipped, and has no schemas in it', async ({ annotate }) => {
  const page = await dashboard.visitor();
  const bodies = [];
  page.on('response', (response) => response.url().includes('/api/') || bodies.push(response.body()));
  await page.goto((await dashboard.plane.client.sessions.link()).url);
  await page.getByRole('heading', { name: 'Spend by day' }).waitFor();
  const files = await Promise.all(bodies);
  const bytes = files.reduce((sum, file) => sum + gzipSync(file).length, 0);
  await annotate(`${bytes} bytes gzipped, in ${files.length} files`);
  expect(files.length).toBeGreaterThanOrEqual(3);
  expect(bytes).toBeLessThanOrEqual(200_000);
  expect(files.some((file) => file.includes('ZodError'))).toBe(false);
});
