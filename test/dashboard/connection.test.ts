import { expect, test } from 'vitest';
import { nonBlankLines, numbered } from '../e2e/fleet.ts';
import { card, row, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard('serve', { BIFROST_HEARTBEAT_SECONDS: '1' });
const indicator = (page) => page.locator('.indicator');
const toneOf = (page) => expect.poll(() => indicator(page).getAttribute('data-tone'));

async function startRunner(onTestFinished) {
  const runner = await dashboard.sandbox.runner({ env: { BIFROST_HOME: dashboard.sandbox.newFolder('runner') } });
  onTestFinished(() => runner.stop());
  return runner;
}

test('the indicator turns red and green again by push, and the tab asks for nothing', async ({ onTestFinished }) => {
  const page = await dashboard.open('/fleet');
  await textOf(indicator(page)).toMatch(/Offline\s+No runner yet/);
  await page.getByText('No runner has connected yet').waitFor();
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));

  const runner = await startRunner(onTestFinished);
  await toneOf(page).toBe('good');
  runner.signal('SIGSTOP');
  await textOf(indicator(page)).toMatch(/Offline\s+Last heartbeat \d+s ago/);
  await toneOf(page).toBe('bad');
  runner.signal('SIGCONT');
  await textOf(indicator(page)).toMatch(/Online\s+1 runner/);
  expect(requests.filter((url) => url.includes('/api/'))).toEqual([]);
});

test('losing the plane looks different, heals, and leaves no gap in the output', async ({ onTestFinished }) => {
  const { plane, gate, submit } = dashboard;
  await startRunner(onTestFinished);
  const outage = gate();
  const { id } = await submit('Survivor', ['@lines 5 before', outage.step, '@lines 5 after']);
  const [page, list] = [await dashboard.open(`/remote/${id}`), await dashboard.open('/remote')];
  const output = card(page, 'Output').locator('.transcript');
  await textOf(output).toContain('before5');

  await plane.stop();
  await textOf(indicator(page)).toContain('No connection');
  await toneOf(page).toBe('warn');
  outage.open();
  await plane.restart();

  await textOf(page.locator('.page > header')).toContain('Done');
  await textOf(output).toContain('after5');
  expect(nonBlankLines(await output.innerText())).toEqual([...numbered('before', 5), ...numbered('after', 5)]);
  await textOf(row(list, 'Survivor')).toContain('Done');
  await toneOf(page).toBe('good');
});

test('a page that is first opened while the plane is down shows once it is back', async () => {
  const page = await dashboard.open('/remote');
  await dashboard.plane.stop();
  await toneOf(page).toBe('warn');
  await page.getByRole('link', { name: 'Schedules' }).click();
  await textOf(page.getByRole('alert')).toContain('This page could not be shown');
  await dashboard.plane.restart();
  await textOf(page.getByRole('main')).toContain('No schedules yet');
});

test('a read that failed is repeated, and the indicator does not stay on it', async () => {
  const page = await dashboard.visitor();
  await page.route('**/api/runners', (route) => route.abort());
  await page.goto((await dashboard.plane.client.sessions.link('/fleet')).url);
  await page.getByRole('alert').waitFor();
  await page.unrouteAll();
  await textOf(indicator(page)).toContain('Offline');
  await page.getByRole('alert').waitFor({ state: 'detached' });
});
