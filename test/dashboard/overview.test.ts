import { expect, test } from 'vitest';
import { FAKE_CLI } from '../fakes/fake-agents.ts';
import { card, press, row, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const { submit } = dashboard;
const jobs = () => dashboard.plane.client.jobs;

test('failures come in the order in which they ended, and one that was taken up says so', async () => {
  const late = dashboard.gate();
  const slow = await submit('Slow', [late.step, '@once fail Late']);
  await jobs().wait((await submit('Quick', '@fail Early')).id);
  late.open();
  await jobs().wait(slow.id);
  const page = await dashboard.open('/');
  await textOf(card(page, 'Latest failures')).toMatch(/Slow.*Quick/s);
  const retry = await jobs().retry(slow.id);
  await textOf(card(page, 'Latest failures')).toContain(`Taken up by ${retry.id.slice(0, 8)}`);

  await page.locator('.totals').getByRole('link', { name: 'Failed' }).click();
  await page.getByRole('button', { name: 'Ended since' }).waitFor();
  await expect.poll(() => page.locator('li .job-title a').allInnerTexts()).toEqual(['Quick', 'Slow']);
});

test('a waiting job gives its reason, and spend can be read without a pointer', async () => {
  await jobs().wait((await submit('Spends', '@say Hello')).id);
  await submit('Stuck', '@say Hello', { labels: ['gpu'] });
  const page = await dashboard.open('/');
  await textOf(card(page, 'Waiting longest')).toMatch(/Stuck.*No runner has all of its labels: gpu/s);
  await card(page, 'Spend by day').getByText('In numbers').click();
  await textOf(card(page, 'Spend by day').locator('dd')).toMatch(/^claude <?\$\d/);
});

test('the advice of a job that came after a failed one changes when that one is taken up', async () => {
  const first = await submit('First', '@once fail It broke');
  await jobs().wait((await submit('Second', '@say Hello', { after: [first.id] })).id);
  const failures = card(await dashboard.open('/'), 'Latest failures');
  await textOf(failures).toContain('Run both again');
  await jobs().retry(first.id);
  await textOf(failures).toContain('Run this one again');
});

test('a cost that lacks a part says so in the list and under the chart', async () => {
  const payload = { fallback: [{ backend: 'codex' }] };
  await jobs().wait((await submit('Falls back', ['@say Begun', '@once limit 1800', '@say Done'], { payload })).id);
  const page = await dashboard.open('/');
  await textOf(card(page, 'Spend by day')).toContain('At least this much');
  await page.getByRole('link', { name: 'Remote', exact: true }).click();
  await textOf(row(page, 'Falls back').locator('.job-cost')).toMatch(/^≥/);
});

test('an added agent is a backend in the form, and has its share of the chart', async () => {
  const added = await dashboard.sandbox.bifrost(['agent', 'add', 'acme', '--', FAKE_CLI, 'acp']);
  expect(added.exitCode, added.stderr).toBe(0);
  const page = await dashboard.open('/');
  await press(page, 'New job');
  await page.getByLabel('Prompt').fill('@say Hello from afar');
  await page.getByLabel('Backend').selectOption('acme');
  await press(page, 'Submit');
  await textOf(card(page, 'Output')).toContain('Hello from afar');
  await page.getByRole('link', { name: 'Overview' }).click();
  const spend = card(page, 'Spend by day');
  await spend.getByRole('radio', { name: 'Tokens' }).check();
  await spend.getByText('In numbers').click();
  await textOf(spend.locator('dd')).toMatch(/acme \d/);
});
