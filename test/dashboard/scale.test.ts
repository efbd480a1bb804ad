import { expect, test } from 'vitest';
import { card, press, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();

test('a long list is read page by page, and only the rows in view exist, and Back returns to them', async () => {
  const later = { type: 'session', scheduledAt: '2099-01-01T00:00:00Z' };
  const jobs = Array.from({ length: 350 }, (_, place) => ({ ...later, payload: { prompt: `Job ${place + 1}` } }));
  await dashboard.plane.client.jobs.submitAll(jobs);
  const page = await dashboard.open('/remote');
  const titles = () => page.locator('li .job-title a').allInnerTexts();
  await expect.poll(titles).toContain('Job 350');
  await expect.poll(() => page.keyboard.press('End').then(titles), { interval: 200 }).toContain('Job 1');
  expect((await titles()).length).toBeLessThan(50);

  await page.getByRole('link', { name: 'Job 5', exact: true }).click();
  await page.getByRole('heading', { name: 'Job 5' }).waitFor();
  await page.goBack();
  await expect.poll(titles).toContain('Job 5');
  await page.getByRole('link', { name: 'Fleet' }).click();
  await page.getByRole('link', { name: 'Remote' }).click();
  await expect.poll(titles).toContain('Job 350');
});

test('a long log is followed to its end, and only the part in view exists', async () => {
  const { id } = await dashboard.submit('Long', 'seq 1 200000', { payload: { backend: 'shell' } });
  const page = await dashboard.open(`/remote/${id}`);
  const output = card(page, 'Output').locator('.transcript');
  await textOf(output).toMatch(/199999\n200000\s*$/);
  expect((await output.innerText()).length).toBeLessThan(50_000);
  await press(page, 'Go to the start');
  await textOf(output).toMatch(/^1\n2\n3\n/);
});
