import { expect, test } from 'vitest';
import {
  call,
  evictCoordinator,
  HOUR,
  history,
  inMs,
  JOBS,
  ok,
  pass,
  patch,
  runSql,
  show,
  statusOf,
  submit,
  tokenFor,
  useEmptyPlane,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const edit = ({ id }, body, options) => call('POST', `${JOBS}/${id}/edit`, body, options);

test.each([false, true])('a new priority moves a job in the queue (after an eviction: %s)', async (evicts) => {
  const [first, second, third] = [await submit(), await submit(), await submit()];
  await edit(third, { priority: 5 });
  await edit(first, { priority: -1 });
  if (evicts) await evictCoordinator();
  const runner = new ScriptedRunner('laptop', { slots: 3 });
  expect(await runner.poll()).toEqual([third.id, second.id, first.id]);
});

test('the runner gets the new prompt, the title follows it unless it was given, and the history tells', async () => {
  const [plain, titled] = [await submit(), await submit({ title: 'Mine' })];
  expect((await edit(plain, { prompt: 'Other\nwords', priority: 2 })).body.title).toBe('Other');
  expect((await edit(titled, { prompt: 'Other' })).body.title).toBe('Mine');
  await edit(plain, { prompt: 'Other\nwords', priority: 2 });
  expect((await history(plain)).map(({ type, text }) => `${type}: ${text}`)).toEqual([
    'prompt: Fix it',
    'prompt: Other\nwords',
    'queued: Edited: a new prompt, priority 2.',
  ]);
  await evictCoordinator();
  expect((await new ScriptedRunner().exchange()).start[0].payload.prompt).toBe('Other\nwords');
});

test.each([
  ['research', { topic: 'Old' }, { topic: 'New' }],
  ['workflow', { command: 'make', backend: 'shell' }, { command: 'New' }],
  ['workflow', { command: '/review', prompt: 'Old' }, { command: '/review', prompt: 'New' }],
  ['clara', { mode: 'tidy' }, { mode: 'tidy', prompt: 'New' }],
])('the prompt of a %s job with %j is the text that it was told', async (type, payload, edited) => {
  const job = await ok('POST', JOBS, { type, payload });
  const { body } = await edit(job, { prompt: 'New' });
  expect(body.payload).toEqual({ ...job.payload, ...edited });
});

test('a new start time holds a job back, moves it, or lets it go', async () => {
  const [held, sooner, freed] = [
    await submit(),
    await submit({ scheduledAt: inMs(9 * HOUR) }),
    await submit({ scheduledAt: inMs(HOUR) }),
  ];
  expect((await edit(held, { scheduledAt: inMs(2 * HOUR) })).body).toMatchObject({
    status: 'scheduled',
    retryAt: null,
  });
  await edit(sooner, { scheduledAt: inMs(HOUR) });
  expect((await edit(freed, { scheduledAt: null })).body).toMatchObject({ status: 'pending', scheduledAt: null });
  expect(await new ScriptedRunner().poll()).toEqual([freed.id]);
  await pass(HOUR);
  expect([await statusOf(held), await statusOf(sooner)]).toEqual(['scheduled', 'pending']);
  await pass(HOUR);
  expect(await statusOf(held)).toBe('pending');
});

test('a job that comes after another still waits for it, and then for its new time', async () => {
  const first = await submit();
  const second = await submit({ after: [first.id], scheduledAt: inMs(HOUR) });
  expect((await edit(second, { scheduledAt: null })).body.status).toBe('scheduled');
  await edit(second, { scheduledAt: inMs(HOUR) });
  await pass(2 * HOUR);
  expect(await statusOf(second)).toBe('scheduled');
  await edit(second, { scheduledAt: inMs(HOUR) });
  await (await ScriptedRunner.started()).finish(first);
  expect(await statusOf(second)).toBe('scheduled');
  await pass(HOUR);
  expect(await statusOf(second)).not.toBe('scheduled');
});

test('a job that has started is refused, even once it waits again', async () => {
  const job = await submit();
  for (const status of ['running', 'pending', 'cancelled']) {
    await patch(job, { status });
    const { body } = await edit(job, { prompt: 'Late' });
    expect(body).toMatchObject({ status: 409, detail: expect.stringContaining('only a job that has not started') });
  }
  expect((await show(job)).payload.prompt).toBe('Fix it');
});

test('an edit that races the start is either refused or given to the runner', async () => {
  const job = await submit();
  const [{ start }, { status }] = await Promise.all([new ScriptedRunner().exchange(), edit(job, { prompt: 'New' })]);
  expect(start[0].payload.prompt).toBe(status === 200 ? 'New' : 'Fix it');
});

test("a run's step keeps the prompt that its journal has, and takes a new priority", async () => {
  const job = await submit();
  await runSql(['UPDATE jobs SET run_id = ?', 'abcdef0123456789']);
  await evictCoordinator();
  expect((await edit(job, { prompt: 'New' })).body.detail).toContain('is part of run abcdef01');
  expect((await edit(job, { priority: 3 })).body.priority).toBe(3);
});

test('a bad edit changes nothing', async () => {
  const job = await submit();
  for (const [body, complaint] of [
    [{}, 'changes nothing'],
    [{ prompt: ' ' }, 'prompt is empty'],
    [{ title: 'New' }, 'has no field "title"'],
    [{ priority: 1, scheduledAt: 'tonight' }, 'ISO 8601'],
    [{ priority: 1, prompt: 'x'.repeat(1_200_000) }, 'limit'],
  ]) {
    expect((await edit(job, body)).body.detail).toContain(complaint);
  }
  expect((await edit(job, { priority: 1 }, { token: await tokenFor('runner') })).status).toBe(403);
  expect(await show(job)).toEqual(job);
});
