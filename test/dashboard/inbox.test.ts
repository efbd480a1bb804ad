import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { until } from '../e2e/harness.ts';
import { FAKE_TWO_WAY_CLI } from '../fakes/fake-agents.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { card, PHONE, press, row, tap, textOf, useDashboard } from './dashboard.ts';
import { findingsOn } from './findings.ts';

const dashboard = useDashboard('up', { CLAUDE_PATH: FAKE_TWO_WAY_CLI, BIFROST_SLOTS: '6' });
const { submit, sandbox } = dashboard;
const client = () => dashboard.plane.client;
const item = (page, name) => page.getByRole('article', { name });
const failed = async (...job) => client().jobs.wait((await submit(...job)).id);
const logOf = async ({ id }) =>
  client()
    .jobs.wait(id)
    .then(() => client().jobs.log(id));
const questionOf = async ({ id }) => (await client().jobs.get(id)).question;

/** A job whose question is open. */
async function asking(title, steps, payload = {}) {
  const job = await submit(title, steps, { payload: { ask: true, ...payload } });
  return { ...job, question: await until('its question', () => questionOf(job)) };
}

afterEach(async () => {
  const { jobs } = await client().jobs.page({ status: ['running', 'pending', 'scheduled'] });
  await Promise.allSettled(jobs.map(({ id }) => client().jobs.cancel(id)));
  await client().inbox.dismiss({ all: true });
});

test("a notification's link leads through sign-in to its request, which one tap on a phone allows", async () => {
  await asking('Earlier', `@ask echo ${'long '.repeat(300)}`);
  const alike = await asking('Alike', '@ask echo deploy');
  const job = await asking('Linked', ['@ask echo deploy', '@say Deployed']);
  const page = await dashboard.visitor(PHONE);
  await page.goto(`${dashboard.plane.url}/inbox?item=${job.id}`);
  await page.getByLabel('Or paste a token').fill(dashboard.plane.token);
  await press(page, 'Sign in');
  const allow = item(page, 'Linked').getByRole('button', { name: 'Allow once' });
  expect((await allow.boundingBox()).y).toBeLessThan(400);
  await tap(item(page, 'Linked'), 'Allow once');
  expect(await logOf(job)).toContain('Deployed');
  expect(await client().jobs.history(job.id)).toContainEqual(expect.objectContaining({ type: 'answer', by: 'admin' }));

  expect(await questionOf(alike)).toEqual(alike.question);

  await page.reload();
  await page.getByText('That has been dealt with.').waitFor();
  await page.getByRole('link', { name: 'Open Linked' }).click();
  await page.waitForURL(`**/remote/${job.id}`);
});

test("a request comes live to the first page and to a hidden tab's title, with every character in view", async () => {
  const page = await dashboard.open('/');
  await textOf(card(page, 'Inbox')).toContain('Nothing waits');
  await page.evaluate("Object.defineProperty(document, 'hidden', { value: true })");
  const tail = `${'x'.repeat(5000)} <b>end</b>`;
  const job = await asking('Sly', `@ask ls \u202Egnp.\u200B\u00A0${tail}`);
  await expect.poll(() => page.title()).toBe('(1) Overview · Bifrost');
  const request = item(page, 'Sly').locator('pre');
  expect(await request.textContent()).toBe(`ls \\u{202e}gnp.\\u{200b}\\u{a0}${tail}`);
  expect(await request.locator('mark').count()).toBe(3);
  expect(
    await request.evaluate((box) => [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth]),
  ).toEqual([0, 0]);
  await client().jobs.cancel(job.id);
  await expect.poll(() => page.title()).toBe('Overview · Bifrost');
});

test('a request is allowed for all jobs that make it, or for the rest of one, or denied with a reason', async () => {
  const jobs = await Promise.all(['One', 'Two'].map((title) => asking(title, '@ask echo same')));
  const page = await dashboard.open('/inbox');
  await press(item(page, 'One'), 'Allow both jobs');
  await Promise.all(jobs.map(logOf));

  const job = await asking('Thrice', ['@ask echo make', '@ask echo make', '@ask echo clean']);
  await press(item(page, 'Thrice'), 'Allow for this job');
  await press(item(page, 'Thrice').filter({ hasText: 'echo clean' }), 'Deny');
  await page.getByLabel('Reason').fill('Keep the cache');
  await press(page.getByRole('dialog'), 'Deny');
  expect(await logOf(job)).toContain('Keep the cache');
  await page.getByText('Nothing waits for you').waitFor();
});

test('no request takes the place of one that was answered elsewhere, or of any other item', async () => {
  const first = await asking('First', '@ask echo harmless');
  const second = await asking('Second', '@ask echo unread');
  await failed('Broken', '@fail It broke');
  const page = await dashboard.open('/inbox', PHONE);
  const places = () => Promise.all(['Second', 'Broken'].map((title) => item(page, title).boundingBox()));
  const aim = await item(page, 'First').getByRole('button', { name: 'Allow once' }).boundingBox();
  const before = await places();

  await client().jobs.answer(first.id, { questionId: first.question.id, allow: false });
  await page.getByText('dealt with elsewhere').waitFor();
  await asking('Third', '@ask echo new');
  await item(page, 'Third').waitFor();
  expect(await places()).toEqual(before);
  await page.touchscreen.tap(aim.x + aim.width / 2, aim.y + aim.height / 2);

  await press(page, 'Show 1 new first');
  await expect
    .poll(() => page.getByRole('article').getByRole('heading').allInnerTexts())
    .toEqual(['Second', 'Third', 'Broken']);
  expect(await questionOf(second)).toEqual(second.question);
});

test("a question is answered by an option or in words, on the job's page too", async () => {
  const job = await asking('Curious', ['@question Which port?|80|8080', '@question Which name?']);
  const page = await dashboard.open('/remote');
  await textOf(row(page, 'Curious')).toContain('Needs you');
  await row(page, 'Curious').getByRole('link', { name: 'Answer it' }).click();
  await press(item(page, 'Curious'), '8080');
  await item(page, 'Curious').filter({ hasText: 'Which name?' }).getByRole('link').click();
  await item(page, 'Has a question').getByLabel('Your answer').fill('bridge');
  await press(page, 'Answer');
  expect(await logOf(job)).toMatch(/8080.*bridge/s);
});

test('a failure is allowed its command, retried or dismissed, and then leaves', async () => {
  const denied = await failed('Denied', '@denied sed -i s/a/b/ \u202Ex');
  const flaky = await failed('Flaky', '@once fail It broke');
  await Promise.all(['A', 'B', 'C'].map((name) => failed(`Hopeless ${name}`, '@fail No use')));
  const page = await dashboard.open('/inbox');
  await textOf(item(page, 'Denied').locator('pre')).toBe('sed -i s/a/b/ \\u{202e}x');
  await press(item(page, 'Denied'), 'Allow and go on');
  await item(page, 'Denied').waitFor({ state: 'detached' });
  await press(item(page, 'Flaky'), 'Retry');
  await item(page, 'Flaky').waitFor({ state: 'detached' });
  await press(item(page, 'Hopeless A'), 'Dismiss');
  await press(page, 'Dismiss 2 failures');
  await press(page.getByRole('dialog'), 'Dismiss');
  await page.getByText('Nothing waits for you').waitFor();
  const successorOf = async ({ id }) => (await client().jobs.page({ parent: id })).jobs;
  expect(await successorOf(denied)).toMatchObject([
    { isFollowUp: true, payload: { allow: ['sed -i s/a/b/ \u202Ex'] } },
  ]);
  expect(await successorOf(flaky)).toMatchObject([{ isFollowUp: false }]);
});

test("a job's page takes a message and shows its sender, its delivery and the changes so far", async () => {
  const { url } = dashboard.plane;
  const ada = createClient({ url, token: (await client().tokens.create({ role: 'client', name: 'ada' })).token });
  const { folder: cwd } = gitRepository(sandbox.newFolder('app/steered'), { 'a.txt': 'old\n' });
  const [wrote, midway] = [dashboard.gate(), dashboard.gate()];
  const payload = { backend: 'claude', cwd, worktree: true, ask: true };
  const prompt = [wrote.step, '@write a.txt halfway', '@say Written', midway.step].join('\n');
  const job = await ada.jobs.submit({
    type: 'session',
    title: 'Steered',
    scheduledAt: '2099-01-01T00:00:00Z',
    payload: { ...payload, prompt },
    metadata: { ticket: 7 },
  });
  const page = await dashboard.open(`/remote/${job.id}`, { client: ada });
  await page.getByLabel('Message to the agent').fill('Mind the <tests>');
  await press(page, 'Send');
  await textOf(page.locator('.said')).toMatch(/^ada.*Not delivered yet\s+Mind the <tests>$/s);

  await client().jobs.edit(job.id, { scheduledAt: null });
  await textOf(card(page, 'Changes so far')).toContain('None yet');
  wrote.open();
  await textOf(card(page, 'Output')).toContain('Written');
  await press(page, 'Look again');
  await textOf(card(page, 'Changes so far')).toMatch(/a\.txt.*old.*halfway/s);
  await textOf(card(page, 'Details')).toMatch(/Sandbox\s+No.*Created by\s+ada.*"ticket":7/s);
  await page.getByLabel('Message to the agent').fill('Too late');
  midway.open();
  await expect.poll(() => page.getByLabel('Follow up').inputValue()).toBe('Too late');
  await textOf(page.locator('.said')).toMatch(/^ada.*Delivered\s+Mind the <tests>$/s);
  await page.getByLabel('Follow up').clear();

  await submit('Not hers', '@hang');
  await page.getByRole('link', { name: 'Remote', exact: true }).click();
  await row(page, 'Not hers').waitFor();
  await page.getByLabel('Only mine').check();
  await expect.poll(() => page.locator('li .job-title').allInnerTexts()).toEqual(['Steered\nby ada']);
  await page.getByRole('link', { name: 'Overview' }).click();
  await textOf(page.getByRole('list', { name: 'By person' })).toMatch(/ada <?\$/);
});

test('the form lets the agent ask unless that is unticked, whatever the setting says, and takes commands', async () => {
  const page = await dashboard.open('/settings');
  await page.getByLabel('Let agents ask').check();
  await press(card(page, 'Agents'), 'Save');
  await expect.poll(client().settings.get).toMatchObject({ ask: true });
  await page.getByRole('link', { name: 'Remote', exact: true }).click();
  await press(page, 'New job');
  expect(await page.getByLabel('Let the agent ask me').isChecked()).toBe(true);
  await page.getByLabel('Let the agent ask me').uncheck();
  await page.getByLabel('Prompt').fill('Quietly\n@hang');
  await page.getByText('More options').click();
  await page.getByLabel('It may also run').fill(' npm test\n\nmake a,b\n');
  await press(page, 'Submit');
  await page.waitForURL(/remote\/\w+/);
  await client().settings.update({ ask: null });
  expect((await client().jobs.page({ q: 'Quietly' })).jobs[0].payload).toMatchObject({
    ask: false,
    allow: ['npm test', 'make a,b'],
  });
});

test('every kind of item is in the inbox, with no serious finding in either theme', async () => {
  const entry = join(sandbox.folder, 'ask.mjs');
  writeFileSync(entry, "export default (inputs, ctx) => ctx.breakpoint('ship', { question: 'Ship it?' });");
  const { folder: cwd } = gitRepository(sandbox.newFolder('app/changed'), { 'a.txt': 'old\n' });
  const [{ runId }, job] = await Promise.all([
    client().runs.create({ processId: 'release', entry }),
    asking('Wants', '@ask rm\u200B -r build'),
    asking('Wonders', `@question Which?|This|${'That one '.repeat(20)}`),
    failed('Broken', '@fail It broke'),
    submit('Changed', '@write a.txt new', { payload: { cwd, worktree: true } }),
  ]);
  await client().jobs.say(job.id, 'Hello');
  const page = await dashboard.open('/inbox');
  await item(page, 'release').getByRole('button', { name: 'Approve' }).waitFor();
  await item(page, 'Changed').getByRole('link', { name: 'Review' }).waitFor();
  const findings = [];
  async function inspect() {
    for (const [colorScheme, width] of [
      ['light', 1280],
      ['dark', 390],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      findings.push(...(await findingsOn(page)));
    }
  }
  await inspect();
  await press(page, 'Approve');
  await expect.poll(async () => (await client().runs.get(runId)).state).toBe('completed');
  await page.getByRole('link', { name: 'Wants' }).click();
  await page.locator('.said').waitFor();
  await inspect();
  expect(findings).toEqual([]);
});
