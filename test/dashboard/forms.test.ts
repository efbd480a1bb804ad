// A form sends what was edited, once, and loses nothing that was typed.
import { expect, test } from 'vitest';
import { problem } from '../../src/protocol/problem.ts';
import { startReceiver } from '../fakes/receiver.ts';
import { card, loseAnswers, press, textOf, useDashboard } from './dashboard.ts';

const dashboard = useDashboard();
const client = () => dashboard.plane.client;
const IN_TOKYO = { timezoneId: 'Asia/Tokyo', locale: 'en-GB' };
const jobsTitled = async (q) => (await client().jobs.page({ q })).jobs;
const errorAt = (page, label) =>
  textOf(page.locator('.field', { has: page.getByLabel(label, { exact: true }) }).getByRole('alert'));

async function save(page) {
  await press(page.getByRole('dialog'), 'Save');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
}

async function newJob(prompt) {
  const page = await dashboard.open('/remote');
  await press(page, 'New job');
  await page.getByLabel('Prompt').fill(prompt);
  return page;
}

test('a job whose answer was lost is made once, and an edit since then is not sent unasked', async () => {
  const page = await newJob('Only once');
  const restore = await loseAnswers(page, '**/api/remote-jobs');
  await press(page, 'Submit');
  await page.getByRole('alert').waitFor();
  await restore();
  await press(page, 'Submit');
  await page.waitForURL(/remote\/\w+/);
  expect(await jobsTitled('Only once')).toHaveLength(1);

  await page.goBack();
  await press(page, 'New job');
  await page.getByLabel('Prompt').fill('First try');
  const restoreAgain = await loseAnswers(page, '**/api/remote-jobs');
  await press(page, 'Submit');
  await page.getByRole('alert').waitFor();
  await restoreAgain();
  await page.getByLabel('Prompt').fill('Second try');
  await press(page, 'Submit');
  await textOf(page.getByRole('alert')).toContain('What you sent before this edit did arrive.');
  expect(await jobsTitled('Second try')).toEqual([]);
  await press(page, 'Submit');
  await expect.poll(() => jobsTitled('Second try')).toHaveLength(1);
});

test('a form that fails after it was closed says so', async () => {
  const page = await newJob('Closed early');
  const sent = new Promise((resolve) => page.route('**/api/remote-jobs', resolve));
  await press(page, 'Submit');
  await page.keyboard.press('Escape');
  await page.getByLabel('Prompt').waitFor({ state: 'detached' });
  await (await sent).fulfill({
    status: 400,
    json: problem('invalid_request', 'No such luck.').document,
    contentType: 'application/problem+json',
  });
  await textOf(page.locator('.toast')).toContain('No such luck.');
});

test('half a date, a time limit, a label and a worktree with no repository are refused at their fields', async () => {
  const page = await newJob('Refused');
  await page.getByText('More options').click();
  await page.getByLabel('Not before').pressSequentially('01012099');
  await press(page, 'Submit');
  await errorAt(page, 'Not before').toBe('Not before needs both a date and a time, or neither.');
  await page.getByLabel('Not before').fill('2099-01-01T10:00');

  await page.getByLabel('Time limit').fill('20000');
  await press(page, 'Submit');
  await errorAt(page, 'Time limit').toContain('minutes, above 0 and up to 10080, not "20000"');
  await page.getByLabel('Time limit').clear();

  await page.getByLabel("Runner's labels").fill('gpu, ?');
  await press(page, 'Submit');
  await errorAt(page, "Runner's labels").toContain('cannot be "?"');

  await page.getByLabel('Work on a branch').check();
  await press(page, 'Submit');
  await errorAt(page, 'Folder').toContain('Folder is needed for a worktree.');
  expect(await jobsTitled('Refused')).toEqual([]);
});

test('Esc and Back keep what was typed, and leaving the dashboard asks', async () => {
  const page = await dashboard.open('/fleet');
  await page.getByRole('link', { name: 'Remote' }).click();
  await press(page, 'New job');
  await page.getByLabel('Prompt').fill('Long thought');
  await page.keyboard.press('Escape');
  await press(page, 'New job');
  await page.goBack();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await page.goForward();
  await press(page, 'New job');
  expect(await page.getByLabel('Prompt').inputValue()).toBe('Long thought');

  const asked = page.waitForEvent('dialog');
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await press(page, 'Start over');
  await expect.poll(() => page.getByLabel('Prompt').inputValue()).toBe('');
});

test('a queued job is edited, and what was changed elsewhere meanwhile stays', async () => {
  const { id } = await dashboard.submit(undefined, 'Old words', { labels: ['nowhere'] });
  const page = await dashboard.open(`/remote/${id}`, IN_TOKYO);
  await press(page, 'Edit');
  await page.getByLabel('Prompt').fill('New words');
  await client().jobs.edit(id, { priority: 7 });
  await page.getByLabel('Not before').fill('2099-01-01T09:00');
  await save(page);
  await textOf(page.locator('.page > header')).toMatch(/New words.*Scheduled/s);
  expect(await client().jobs.get(id)).toMatchObject({ priority: 7, scheduledAt: '2099-01-01T00:00:00.000Z' });

  await press(page, 'Edit');
  expect(await page.getByLabel('Not before').inputValue()).toBe('2099-01-01T09:00');
  await page.getByLabel('Not before').clear();
  await save(page);
  expect(await client().jobs.get(id)).toMatchObject({ status: 'pending', scheduledAt: null });
});

test('a job is resubmitted in another folder', async () => {
  const { id } = await dashboard.submit('Misplaced', '@say Hello', { payload: { worktree: true } });
  const cwd = dashboard.sandbox.newFolder('app/other');
  const page = await dashboard.open(`/remote/${id}`);
  await press(page, 'Resubmit');
  await page.getByLabel('Folder').fill(cwd);
  await press(page.getByRole('dialog'), 'Resubmit');
  await expect
    .poll(async () => (await jobsTitled('Misplaced')).map(({ payload }) => payload.cwd))
    .toEqual([cwd, undefined]);
});

async function changeSchedule(name, job) {
  const { id } = await client().schedules.create({ name, cron: '0 2 1 1 *', job });
  const page = await dashboard.open('/schedules', IN_TOKYO);
  await press(card(page, name), 'Change');
  await page.getByRole('dialog').waitFor();
  return { page, id, stored: () => client().schedules.get(id) };
}

test('a schedule keeps what was changed elsewhere, and a cleared zone is the browser’s', async () => {
  const { page, id, stored } = await changeSchedule('shared', { type: 'session', payload: { prompt: 'Old' } });
  await client().schedules.change(id, { overlap: 'allow', job: { type: 'session', payload: { prompt: 'New' } } });
  await page.getByLabel('Cron').fill('0 3 1 1 *');
  await page.getByLabel('Model').fill('sonnet');
  await page.getByLabel('Time zone').clear();
  await save(page);
  const { cron, overlap, timeZone, job } = await stored();
  expect([cron, overlap, timeZone]).toEqual(['0 3 1 1 *', 'allow', 'Asia/Tokyo']);
  expect(job).toEqual({ type: 'session', payload: { prompt: 'New', model: 'sonnet' } });
});

test.each([
  ['research', { prompt: 'Queues' }, 'Session', { prompt: 'Queues' }],
  ['session', { prompt: 'Queues' }, 'Workflow', { command: 'Queues' }],
  ['workflow', { command: '/review', prompt: 'Be brief' }, 'Autopilot', { prompt: '/review\n\nBe brief' }],
])('a scheduled %s job with %j keeps its words as a %s job', async (type, payload, chosen, kept) => {
  const { page, stored } = await changeSchedule(`was-${type}`, { type, payload });
  await page.getByRole('radio', { name: chosen }).check();
  await save(page);
  expect((await stored()).job).toEqual({ type: chosen.toLowerCase(), payload: kept });
});

test('a schedule shows its next three times as the plane reads them, and says why its jobs would wait', async () => {
  const page = await dashboard.open('/schedules', IN_TOKYO);
  await press(page, 'New schedule');
  const dialog = page.getByRole('dialog');
  await page.getByLabel('Cron').fill('0 0 30 2 *');
  await textOf(dialog).toContain('It never fires');
  expect(await dialog.innerText()).not.toContain('February');
  await page.getByLabel('Cron').fill('30 2 1 1 *');
  await page.getByLabel('Time zone').fill('america/new_york');
  const threeTimes = /\(America\/New_York\).*(1 Jan \d{4}, 0?2:30.*){3}/s;
  await textOf(dialog).toMatch(threeTimes);
  await page.getByLabel('Name').fill('astray');
  await page.getByLabel('Prompt').fill('Hello');
  await page.getByLabel('Folder').fill('/no/such/folder');
  await save(page);
  await textOf(page.locator('.toast')).toMatch(/astray is saved.*bifrost root add \/no\/such\/folder/s);
  await textOf(card(page, 'astray')).toContain('bifrost root add /no/such/folder');
  await textOf(card(page, 'astray')).toMatch(threeTimes);
});

test("saving a budget sends only its edit, and a day's cap gets the browser's zone", async () => {
  await client().settings.update({ reservePercent: 20 });
  const page = await dashboard.open('/settings', IN_TOKYO);
  const budgets = card(page, 'Budgets');
  await budgets.getByLabel('Dollars a day').fill('lots');
  await press(budgets, 'Save');
  await errorAt(page, 'Dollars a day').toContain('Dollars a day must be an amount');
  await budgets.getByLabel('Dollars a day').fill('25');
  await client().settings.update({ dayBudget: { tokens: 9000 } });
  await expect.poll(() => budgets.getByLabel('Tokens a day').inputValue()).toBe('9000');
  const sent = page.waitForRequest((request) => request.method() === 'PATCH');
  await press(budgets, 'Save');
  expect((await sent).postDataJSON()).toEqual({ 'dayBudget.costUsd': '25', timeZone: 'Asia/Tokyo' });
  await expect.poll(async () => (await client().settings.get()).dayBudget).toEqual({ costUsd: 25, tokens: 9000 });
});

test("a target's token and format follow it to a new URL, until the token is removed", async () => {
  const receiver = await startReceiver();
  await client().notifications.create({
    name: 'hook',
    url: (await startReceiver()).url,
    format: 'ntfy',
    token: 'tk_1',
    events: ['run_failed'],
  });
  const page = await dashboard.open('/settings');
  await press(page, 'Change hook');
  await page.getByLabel('URL', { exact: true }).fill(receiver.url);
  await page.getByLabel('Run failed').uncheck();
  await press(page.getByRole('dialog'), 'Save');
  await textOf(page.getByRole('group', { name: 'Events' })).toContain('Events is empty. Choose at least one event.');
  await page.getByLabel('Run failed').check();
  await save(page);
  await client().notifications.test('hook');
  await press(page, 'Change hook');
  await page.getByLabel('Remove the token').check();
  await save(page);
  await client().notifications.test('hook');
  expect(receiver.received.map(({ headers }) => headers.authorization)).toEqual(['Bearer tk_1', undefined]);
  expect(await client().notifications.list()).toMatchObject([{ format: 'ntfy', hasToken: false }]);
});

test('a runner whose name is in use is asked about', async () => {
  const page = await dashboard.open('/fleet');
  await press(page, 'Add a runner');
  await page.getByLabel('Name').fill(' laptop ');
  await press(page, 'Make its command');
  await textOf(page.getByRole('dialog')).toContain('A runner has that name.');
  expect(await client().tokens.list()).toEqual([]);
  await press(page, 'Use it again');
  await textOf(page.getByRole('dialog')).toContain('BIFROST_RUNNER_NAME=laptop');
});
