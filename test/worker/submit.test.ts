import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { Job } from '../../src/protocol/job.ts';
import {
  call,
  evictCoordinator,
  HOUR,
  history,
  inMs,
  JOBS,
  ok,
  pass,
  session,
  show,
  statusOf,
  submit,
  tokenFor,
  useEmptyPlane,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const jobCount = () => env.DB.prepare('SELECT count(*) AS n FROM jobs').first('n');
const keyed = (key, token) => ({ token, headers: { 'idempotency-key': key } });

test('a new job is pending, with defaults filled in and its prompt in its history', async () => {
  const { status, headers, body } = await call(
    'POST',
    JOBS,
    session({ payload: { prompt: '\n  Fix the test \r\nthen rest' } }),
  );
  expect(status).toBe(201);
  expect(headers.get('location')).toBe(`${JOBS}/${body.id}`);
  expect(Job.strict().parse(body)).toMatchObject({
    status: 'pending',
    title: 'Fix the test',
    backend: 'claude',
    model: 'opus',
    priority: 0,
    maxAttempts: 3,
    attempt: 0,
    stale: false,
    createdAt: inMs(0),
  });
  await evictCoordinator();
  expect(await show(body)).toEqual(body);
  expect(await ok('GET', `${JOBS}?id=${body.id}`)).toEqual(body);
  expect(await history(body)).toMatchObject([{ seq: 1, type: 'prompt', text: body.payload.prompt }]);
});

test.each([
  ['research', { topic: 'Queues', backend: 'gemini' }, 'gemini-3.1-pro-preview'],
  ['autopilot', { prompt: 'Go' }, 'opus'],
  ['workflow', { command: '/review' }, 'sonnet'],
  ['clara', { mode: 'tidy', backend: 'gemini' }, 'gemini-3-flash-preview'],
  ['session', { prompt: 'Go', backend: 'codex' }, null],
  ['workflow', { command: 'ls', backend: 'shell' }, null],
])('a %s job with %j gets the model %s', async (type, payload, model) => {
  expect(await ok('POST', JOBS, { type, payload })).toMatchObject({ type, payload, model });
});

test('the default backend is the setting, or else one that a runner has', async () => {
  await ScriptedRunner.started('laptop', { backends: ['gemini', 'codex'], slots: 0 });
  expect(await submit()).toMatchObject({ backend: 'gemini' });
  await ok('PATCH', '/api/settings', { defaultBackend: 'codex', models: { codex: 'gpt-6' } });
  await evictCoordinator();
  expect(await submit()).toMatchObject({ backend: 'codex', model: 'gpt-6' });
  expect(await ok('PATCH', '/api/settings', { defaultBackend: null })).toEqual({ models: { codex: 'gpt-6' } });
  expect(await ok('GET', '/api/settings')).toEqual({ models: { codex: 'gpt-6' } });
  expect(await submit()).toMatchObject({ backend: 'gemini' });
});

test('a list of 1,000 jobs is created whole and in order', async () => {
  const titles = Array.from({ length: 1000 }, (_, n) => `job ${n}`);
  const { jobs } = await ok(
    'POST',
    JOBS,
    titles.map((title) => session({ title, payload: { prompt: 'x'.repeat(1300) } })),
  );
  expect(jobs.map((job) => job.title)).toEqual(titles);
  expect(await jobCount()).toBe(1000);
});

test('one bad job refuses its whole list, and is named by its place', async () => {
  const { status, body } = await call('POST', JOBS, [session(), session({ type: 'nap' })]);
  expect([status, body.errors[0].field]).toEqual([400, '[1].type']);
  expect(await jobCount()).toBe(0);
});

test('a prompt of 500 KB with quotes, NUL and astral characters comes back whole', async () => {
  const prompt = `${'"\\\n'.repeat(170_000)}\0 😀 '); DROP TABLE jobs; --`;
  expect((await show(await submit({ payload: { prompt } }))).payload.prompt).toBe(prompt);
});

test('a scheduled job turns pending at its time and not before', async () => {
  const job = await submit({ scheduledAt: inMs(HOUR) });
  await pass(HOUR - 1);
  expect(await statusOf(job)).toBe('scheduled');
  await pass(1);
  expect(await statusOf(job)).toBe('pending');
  expect(await submit({ scheduledAt: inMs(-HOUR) })).toMatchObject({ status: 'pending' });
});

test('an Idempotency-Key gives the same jobs again, a week later and in another spelling', async () => {
  const first = await ok('POST', JOBS, [session(), session()], keyed('k'));
  await pass(8 * 24 * HOUR);
  await evictCoordinator();
  const respelt = '{ "payload": {"prompt": "Fix it"}, "type": "session" }';
  expect(await ok('POST', JOBS, `[${respelt}, ${respelt}]`, keyed('k'))).toEqual(first);
  expect(await jobCount()).toBe(2);
});

test('requests that race with one Idempotency-Key create one job', async () => {
  const jobs = await Promise.all(Array.from({ length: 20 }, () => ok('POST', JOBS, session(), keyed('k'))));
  expect(new Set(jobs.map((job) => job.id)).size).toBe(1);
  expect(await jobCount()).toBe(1);
});

test('an Idempotency-Key belongs to one token and one body', async () => {
  const first = await ok('POST', JOBS, session(), keyed('k'));
  expect(await call('POST', JOBS, session({ priority: 1 }), keyed('k'))).toMatchObject({
    status: 422,
    body: { code: 'idempotency_mismatch' },
  });
  expect((await ok('POST', JOBS, session(), keyed('k', await tokenFor('client')))).id).not.toBe(first.id);
});
