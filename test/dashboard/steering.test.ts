import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PROGRAM } from '../e2e/harness.ts';
import { card, press, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const client = () => dashboard.plane.client;

function startRelease(processId) {
  const entry = join(dashboard.sandbox.folder, `${processId}.mjs`);
  writeFileSync(
    entry,
    `export default async function (inputs, ctx) {
      await ctx.task('build', { type: 'workflow', payload: { backend: 'shell', command: 'echo built $((6 * 7))' } });
      await ctx.breakpoint('ship', { question: 'Ship ${processId}?' });
      return { shipped: true };
    }`,
  );
  return client().runs.create({ processId, entry });
}

test("a run shows its steps, a task's log and its journal, and is approved in one tap", async () => {
  const { runId } = await startRelease('release');
  const page = await dashboard.open(`/runs/${runId}`);
  await card(page, 'Steps').getByRole('link', { name: 'build', exact: true }).click();
  await textOf(card(page, 'Output')).toContain('built 42');
  await press(page, 'Approve');
  await textOf(card(page, 'Journal')).toContain('RUN_COMPLETED');
  expect(await client().runs.get(runId)).toMatchObject({ state: 'completed', output: { shipped: true } });
});

test('a question appears on the overview, where it can be rejected with a comment', async () => {
  const page = await dashboard.open('/');
  const { runId } = await startRelease('hotfix');
  await page.getByText('Ship hotfix?').waitFor();
  await press(page, 'Reject');
  await page.getByLabel('Comment').fill('Not on a Friday');
  await press(page.getByRole('dialog'), 'Reject');
  await page.locator('.approval').waitFor({ state: 'detached' });
  expect(await client().runs.get(runId)).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('Not on a Friday'),
  });
});

test('the comment on a rejection goes back to a Babysitter process, whose run goes on', async () => {
  const entry = join(dashboard.sandbox.folder, 'plan.mjs');
  writeFileSync(entry, "export const process = (inputs, ctx) => ctx.breakpoint({ question: 'Is the plan good?' });");
  const { runId } = await client().runs.create({ processId: 'plan', entry });
  const page = await dashboard.open(`/runs/${runId}`);
  await press(page, 'Reject');
  await textOf(page.getByRole('dialog')).toContain('The process gets it as your feedback');
  await page.getByLabel('Comment').fill('Too long');
  await press(page.getByRole('dialog'), 'Reject');
  await expect
    .poll(() => client().runs.get(runId))
    .toMatchObject({ state: 'completed', output: { approved: false, feedback: 'Too long' } });
});

test('a runner is drained, and its cooldown is lifted', async () => {
  const page = await dashboard.open('/fleet');
  const laptop = card(page, 'laptop');
  await dashboard.submit('Limited', '@limit 1800', { payload: { backend: 'codex' }, autoRetry: false });
  await textOf(laptop).toContain('codex is cooling down');
  await press(laptop, 'Release');
  await textOf(laptop).not.toContain('cooling down');
  await press(laptop, 'Drain');
  await textOf(laptop).toContain('Draining');
  await press(laptop, 'Undrain');
  await textOf(laptop).not.toContain('Draining');
});

test('the command of "Add a runner" connects one', async () => {
  const { sandbox } = dashboard;
  const page = await dashboard.open('/fleet');
  await press(page, 'Add a runner');
  await page.getByLabel('Name').fill('build box');
  await press(page, 'Make its command');
  const command = await page.locator('.copyable code').innerText();
  const env = { BIFROST_HOME: sandbox.newFolder('box') };
  const script = command.replace(/ bifrost runner$/, ' exec "$@"');
  const runner = sandbox.start(['runner'], {
    env,
    program: ['/bin/sh', '-c', script, 'sh', process.execPath, PROGRAM],
  });
  onTestFinished(() => runner.stop());
  await page.keyboard.press('Escape');
  await textOf(card(page, 'build box')).toContain('Online');
});

test('a schedule is made, paused and run', async () => {
  const page = await dashboard.open('/schedules');
  await press(page, 'New schedule');
  await page.getByLabel('Name').fill('nightly');
  await page.getByLabel('Cron').fill('30 25 * * *');
  await page.getByLabel('Prompt').fill('@say Reviewed');
  await press(page, 'Save');
  await page.locator('[name=cron][aria-invalid=true]').waitFor();
  await page.getByLabel('Cron').fill('30 2 1 1 *');
  await press(page, 'Save');
  await textOf(card(page, 'nightly')).toContain('At 02:30 AM, on day 1 of the month, only in January');
  await press(page, 'Pause');
  await textOf(card(page, 'nightly')).toContain('Paused');
  await press(page, 'Run now');
  await textOf(card(page, 'Output')).toContain('Reviewed');
});

async function changeSchedule(name, job) {
  const { id } = await client().schedules.create({ name, cron: '0 2 1 1 *', job });
  const page = await dashboard.open('/schedules');
  await press(card(page, name), 'Change');
  await page.getByText('More options').click();
  async function save() {
    await press(page, 'Save');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    return (await client().schedules.get(id)).job;
  }
  return { page, save };
}

const ELABORATE = {
  type: 'workflow',
  title: 'Review',
  priority: 0,
  runner: 'not-yet-connected',
  labels: ['gpu', 'eu'],
  portable: true,
  maxAttempts: 7,
  autoRetry: false,
  payload: {
    command: '/review',
    prompt: 'Longer than a list shows.\n'.repeat(200),
    backend: 'claude',
    model: 'opus',
    effort: 'high',
    permissions: 'read',
    project: 'shop',
    cwd: 'api',
    timeoutSeconds: 100,
    inactivitySeconds: 30,
    exclusive: false,
    fallback: [{ backend: 'codex' }],
    budget: { costUsd: 2.5, tokens: 9000 },
    worktree: { base: 'main', push: true },
    verify: { command: 'npm ci\nnpm test', rounds: 2 },
  },
};

test("a change to one field of a schedule's job leaves the rest, even what the form does not show", async () => {
  const { page, save } = await changeSchedule('elaborate', ELABORATE);
  await page.getByLabel('Model').fill('sonnet');
  expect(await save()).toEqual({ ...ELABORATE, payload: { ...ELABORATE.payload, model: 'sonnet' } });
});

test("a schedule's job loses what is cleared, and what its new type and backend do not take", async () => {
  const { fallback, budget, worktree, verify } = ELABORATE.payload;
  const payload = { topic: 'Queues', depth: 'deep', model: 'opus', fallback, budget, worktree, verify };
  const { page, save } = await changeSchedule('simplified', { type: 'research', labels: ['gpu'], payload });
  await page.getByRole('radio', { name: 'Workflow' }).check();
  await page.getByLabel('Command').fill('make');
  await page.getByLabel('Backend').selectOption('shell');
  await page.getByLabel('Work on a branch').uncheck();
  for (const label of ['Verify with', "Runner's labels"]) await page.getByLabel(label).clear();
  expect(await save()).toEqual({ type: 'workflow', payload: { command: 'make', backend: 'shell' } });
});

test('settings are saved, and a blank field clears one', async () => {
  const page = await dashboard.open('/settings', { timezoneId: 'UTC' });
  const budgets = card(page, 'Budgets');
  await budgets.getByLabel('Dollars a day').fill('$25');
  await press(budgets, 'Save');
  await expect.poll(client().settings.get).toEqual({ dayBudget: { costUsd: 25 }, timeZone: 'UTC' });
  await expect.poll(() => budgets.getByLabel('Dollars a day').inputValue()).toBe('25');
  await budgets.getByLabel('Dollars a day').fill('');
  await press(budgets, 'Save');
  await expect.poll(client().settings.get).toEqual({ timeZone: 'UTC' });
});

test('a notification target is added and tried', async () => {
  let deliveries = 0;
  const receiver = createServer((_, response) => response.end(String(++deliveries))).listen(0, '127.0.0.1');
  onTestFinished(() => void receiver.close());
  await once(receiver, 'listening');
  const page = await dashboard.open('/settings');
  await press(page, 'New target');
  await page.getByLabel('Name').fill('hook');
  await page.getByLabel('URL', { exact: true }).fill(`http://127.0.0.1:${receiver.address().port}/`);
  await press(page.getByRole('dialog'), 'Save');
  await page.getByText('This secret signs its deliveries.').waitFor();
  await press(page, 'Close');
  await press(page, 'Test');
  await page.getByText('A test message reached hook.').waitFor();
  expect(deliveries).toBeGreaterThan(0);
});
