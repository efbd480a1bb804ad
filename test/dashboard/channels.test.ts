import { expect, test } from 'vitest';
import { card, PHONE, press, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const channelOf = (page, { id }) => card(page, `#job-${id.slice(0, 8)}`);

test('a channel stays in view as other jobs come, and gets its messages whole as they happen', async () => {
  const midway = dashboard.gate();
  const job = await dashboard.submit('Talks', ['@run ls', midway.step, `@say ${'word '.repeat(2000)}and no more`]);
  const page = await dashboard.open('/channels');
  await textOf(channelOf(page, job)).toContain('Started on laptop');
  await dashboard.submit('Newer', '@say Hello');
  await page.getByRole('link', { name: 'Newer' }).waitFor();
  midway.open();
  await textOf(channelOf(page, job)).toMatch(/Prompt.*@run ls.*Start.*Completion.*and no more/s);
});

test("on a phone a channel has its job's title, Stop, and a way back", async () => {
  const job = await dashboard.submit('Endless', '@hang');
  const page = await dashboard.open(`/channels/${job.id}`, PHONE);
  await textOf(channelOf(page, job)).toContain('Endless');
  await press(page, 'Stop');
  await expect.poll(() => dashboard.statusOf(job)).toBe('cancelled');
  await page.getByRole('link', { name: 'All channels' }).click();
  await page.getByRole('navigation', { name: 'Channels' }).waitFor();
});

test("a phone's other tabs are behind More", async () => {
  const page = await dashboard.open('/', PHONE);
  expect(await page.getByRole('link', { name: 'Settings' }).count()).toBe(0);
  await press(page, 'More');
  await page.getByRole('link', { name: 'Settings' }).click();
  await page.getByRole('heading', { name: 'Settings', level: 1 }).waitFor();
});
