import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGitea } from '../fakes/gitea.ts';
import { card, press, textOf, useDashboard } from './dashboard.ts';
import { findingsOn } from './findings.ts';

const dashboard = useDashboard('serve', { BIFROST_FORGE_SECONDS: '1' });
const { sandbox } = dashboard;
let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.close());

test('a repository is connected, gets a pull request, and has its expired token replaced from the inbox', async () => {
  const { client } = dashboard.plane;
  const owner = await gitea.addUser('acme');
  const { url, repo, path } = await owner.addRepository('shop');
  const page = await dashboard.open('/settings');
  const dialog = page.getByRole('dialog');
  await press(page, 'New repository');
  await textOf(dialog).toContain('a job would wait for a runner that has one');
  expect(await dialog.getByLabel('Run its jobs in a sandbox').isChecked()).toBe(true);
  await dialog.getByLabel('Repository').fill(url);
  await dialog.getByLabel('Token').fill('wrong');
  await press(dialog, 'Add');
  await textOf(dialog.getByRole('alert')).toMatch(/^Kind cannot be told/);
  await dialog.getByLabel('Kind').selectOption('gitea');
  await press(dialog, 'Add');
  await textOf(dialog.getByRole('alert')).toMatch(/^The token for acme\/shop/);
  await dialog.getByLabel('Token').fill(await owner.newToken('short-lived'));
  await dialog.getByLabel('Verify with').fill('true');
  await press(dialog, 'Add');
  await dialog.getByText("the webhook's secret").waitFor();
  const [forge] = await client.forges.list();
  expect([forge.repo, forge.job]).toEqual([repo, { payload: { verify: 'true' } }]);
  await textOf(dialog).toContain(forge.webhookUrl);
  await page.keyboard.press('Escape');
  await textOf(card(page, 'Forges')).toContain('No runner has connected yet');

  owner.logInGit(sandbox.agents.environment.HOME);
  await sandbox.runner({ env: { BIFROST_REPOS: url, BIFROST_SHELL: '1' } });
  await textOf(card(page, 'Forges')).not.toContain('No runner');
  await page.getByRole('link', { name: 'Remote', exact: true }).click();
  await press(page, 'New job');
  await page.getByLabel('Prompt').fill('@write greeting hello');
  await page.getByLabel('Folder', { exact: true }).fill(url);
  await press(page, 'Submit');
  await page.getByRole('link', { name: 'Review its change' }).click();
  await owner.api('POST', `${path}/branch_protections`, { rule_name: 'bifrost/*' });
  await press(page, 'Open a pull request');
  await textOf(page.getByRole('alert')).toMatch(/protected|declined/);
  await owner.api('DELETE', `${path}/branch_protections/${encodeURIComponent('bifrost/*')}`);
  await press(page, 'Try the pull request again');
  const link = page.getByRole('link', { name: 'Pull request #1: open' });
  expect(await link.getAttribute('href')).toBe((await owner.api('GET', `${path}/pulls/1`)).html_url);

  await owner.revokeToken('short-lived');
  await page.getByRole('link', { name: 'Inbox' }).click();
  const item = page.getByRole('article', { name: repo });
  await item.waitFor();
  expect(await findingsOn(page)).toEqual([]);
  await press(item, 'New token');
  await dialog.getByLabel('Token').fill(owner.token);
  await press(dialog, 'Save');
  await item.waitFor({ state: 'detached' });
  expect(await client.forges.list()).toMatchObject([{ job: forge.job, error: null }]);

  await page.getByRole('link', { name: 'Review', exact: true }).last().click();
  await press(page, 'Land');
  await page.getByRole('link', { name: 'Pull request #1: merged' }).waitFor();
  await page.getByRole('link', { name: 'Settings' }).click();
  await press(page, `Remove ${repo}`);
  await press(dialog, 'Remove');
  await page.getByText('No forge is connected').waitFor();
});
