import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROGRAM } from '../../e2e/harness.ts';
import { gitRepository } from '../../fakes/git-repository.ts';
import { openTerminal } from '../../fakes/terminal.ts';
import { card, press, textOf, useDashboard } from '../dashboard.ts';

const dashboard = useDashboard();
const { submit, sandbox } = dashboard;
const jobs = () => dashboard.plane.client.jobs;

test("names in an agent's text stay as they were written, and its emphasis is still emphasis", async () => {
  const names = [
    'Edited __init__.py and __main__',
    'src/*.ts and src/*.js',
    'Ignore **/node_modules/** and *.test.* too',
    'test_*.py or lib_*.py, 2*3*4',
    'From ~/a~ to C:\\app\\.env',
    '[INFO]: done',
    'Call handlers[name](event)',
  ];
  const marked = '**Bold**, *slanted* and 很**重要**的. See [the parser](src/parse.ts#L4).';
  const { id } = await submit(
    'Names',
    [...names, marked].map((line) => `@say ${line}`),
  );
  const output = card(await dashboard.open(`/remote/${id}`), 'Output');
  await expect
    .poll(() => output.locator('.markdown p').allInnerTexts())
    .toEqual([...names, 'Bold, slanted and 很重要的. See the parser src/parse.ts#L4.']);
  expect(await output.locator('strong, em').allInnerTexts()).toEqual(['Bold', 'slanted', '重要']);
});

test('where a job was resumed there is a break and a mark, in the log too', async () => {
  const { id } = await submit('Resumed', ['@say Before', '@limit 1800', '@say After']);
  const page = await dashboard.open(`/remote/${id}`);
  await press(page, 'Retry now');
  await textOf(card(page, 'Output')).toMatch(/Before\n+The job was interrupted here, and started again.\n+After/);
  await jobs().wait(id);
  expect(await jobs().log(id)).toMatch(/^Before\n\[bifrost\] The job was interrupted here.*\nAfter/);
});

test('a job links to its retry, and the retry back', async () => {
  const { id } = await submit('Flaky', ['@once fail It broke', '@say Fine']);
  const page = await dashboard.open(`/remote/${id}`);
  await textOf(page.getByRole('alert')).toContain('It broke');
  const retry = await jobs().retry(id);
  await textOf(page.getByRole('alert')).toContain(retry.id.slice(0, 8));
  await card(page, 'Follow-ups and retries').getByRole('link', { name: 'Flaky' }).click();
  await textOf(card(page, 'Details')).toMatch(new RegExp(`Retries\\s+${id.slice(0, 8)}`));
});

test('a diff has colours and names modes and links, and a check is no tool call', async () => {
  const { folder: cwd } = gitRepository(sandbox.newFolder('app/modes'), { tool: 'true\n', 'a.ts': 'let a = 1;\n' });
  const steps = ['@sh chmod +x tool && echo more >> tool', '@sh ln -s tool hosts', '@write a.ts const a = "<b>";'];
  const { id } = await submit('Modes', steps, { payload: { cwd, worktree: true, verify: 'echo a; echo b >&2' } });
  const page = await dashboard.open(`/remote/${id}`);
  const diff = card(page, 'Changes in 3 files');
  await diff.getByText('made executable').scrollIntoViewIfNeeded();
  await textOf(diff).toMatch(/const a = "<b>";.*hosts.*new link.*tool.*made executable/s);
  await textOf(card(page, 'Verification')).toMatch(/Passed.*echo a/s);
  await textOf(diff.locator('.diff-code-delete .hljs-number')).toBe('1');
  expect(await page.locator('.tool-calls strong').allInnerTexts()).toEqual(['3 tool calls', 'verify']);
  expect(JSON.stringify(await jobs().history(id))).not.toMatch(/Used[^"]*verify/);
});

test('a follow-up to a research job can be let edit files', async () => {
  const { id } = await jobs().submit({ type: 'research', payload: { topic: '@say Found', cwd: sandbox.folder } });
  const page = await dashboard.open(`/remote/${id}`);
  await page.getByLabel('Follow up').fill('@write found.txt yes');
  await page.getByLabel('Let it edit files').check();
  await press(page, 'Send');
  await expect.poll(() => existsSync(join(sandbox.folder, 'found.txt'))).toBe(true);
});

test('a job for later says at once what will hold it up', async () => {
  const { id } = await submit('Tonight', 'Hello', {
    payload: { cwd: '/mistyped' },
    scheduledAt: '2099-01-01T00:00:00Z',
  });
  const page = await dashboard.open(`/remote/${id}`);
  await textOf(page.locator('.notice')).toMatch(/It is scheduled for.*No runner allows \/mistyped/s);
});

test('a follow-up to a job that was denied a command can be let run it', async () => {
  const { id } = await submit('Denied', ['@denied make deploy', '@say Stuck']);
  const page = await dashboard.open(`/remote/${id}`);
  await page.getByLabel('Let it run any command').check();
  await press(page, 'Send');
  await expect.poll(async () => (await jobs().page({ parent: id })).jobs[0]?.payload.permissions).toBe('full');
});

test('a job that somebody has taken over says so', async () => {
  const { id } = await submit('Taken', ['@say Working', '@hang']);
  const page = await dashboard.open(`/remote/${id}`);
  await textOf(card(page, 'Output')).toContain('Working');
  const environment = { ...sandbox.agents.environment, BIFROST_RUNNER_NAME: 'laptop' };
  const terminal = openTerminal([process.execPath, PROGRAM, 'attach', id], sandbox.folder, environment);
  await textOf(page.getByRole('main')).toMatch(/Attached.*admin is attached to it on laptop/s);
  await terminal.shows('agent>');
  terminal.enter('exit');
  await textOf(page.locator('.page > header')).toContain('Done');
});
