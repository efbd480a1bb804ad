import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { card, press, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const { sandbox } = dashboard;

async function submitted(page, prompt) {
  await page.getByLabel('Prompt').fill(prompt);
  await press(page, 'Submit');
  await page.waitForURL(/remote\/\w+/);
  return dashboard.plane.client.jobs.wait(page.url().split('/').at(-1));
}

test("the form's job is sandboxed unless that is unticked, and its page says which", async () => {
  const outside = join(sandbox.newFolder('elsewhere'), 'mark');
  const prompt = `@sh touch ${outside} || true`;
  const page = await dashboard.open('/remote');
  await press(page, 'New job');
  await expect.poll(() => page.getByLabel('Run in a sandbox').isChecked()).toBe(true);
  expect(await submitted(page, prompt)).toMatchObject({ status: 'done', sandboxed: true, payload: { ask: true } });
  await textOf(page.locator('.page > header')).toContain('Sandboxed');
  expect(existsSync(outside)).toBe(false);

  await page.getByRole('link', { name: 'Remote', exact: true }).click();
  await press(page, 'New job');
  await page.getByLabel('Run in a sandbox').uncheck();
  await submitted(page, prompt);
  await textOf(card(page, 'Details')).toMatch(/Sandbox\s+No/);
  expect(existsSync(outside)).toBe(true);
});

test('for a runner that has no sandbox the form leaves it off, and names what is missing', async () => {
  const PATH = sandbox.newFolder('bin');
  for (const name of ['node', 'git', 'sh']) symlinkSync(which.sync(name), join(PATH, name));
  await sandbox.runner({ env: { PATH, BIFROST_RUNNER_NAME: 'bare', BIFROST_HOME: sandbox.newFolder('bare') } });
  const page = await dashboard.open('/fleet');
  await textOf(card(page, 'laptop')).toMatch(/Sandbox\s+For jobs that ask/);
  await textOf(card(page, 'bare')).toMatch(/Sandbox\s+None/);

  await page.getByRole('link', { name: 'Remote', exact: true }).click();
  await press(page, 'New job');
  await page.getByText('More options').click();
  await page.getByLabel('Runner', { exact: true }).selectOption('bare');
  await textOf(page.getByRole('dialog')).toMatch(/On bare: The sandbox needs bubblewrap/);
  expect(await submitted(page, '@say Hello')).toMatchObject({ status: 'done', runnerName: 'bare' });
});
