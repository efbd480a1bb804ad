import { expect, test } from 'vitest';
import { card, textOf, useDashboard } from './dashboard.ts';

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
