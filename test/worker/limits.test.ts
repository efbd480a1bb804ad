import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { MAX_STRIKES } from '../../src/worker/dispatch/aftermath.ts';
import {
  evictCoordinator,
  HOUR,
  inMs,
  JOBS,
  MINUTE,
  ok,
  pass,
  runnerNamed,
  SECOND,
  show,
  statusOf,
  submit,
  useEmptyPlane,
  why,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();

const inAnHour = () => ({ resetAt: Date.now() + HOUR });
const waitOf = async (job) => Date.parse((await show(job)).retryAt) - Date.now();

/** A job that a runner has just started. */
async function running(asks, profile) {
  const job = await submit(asks);
  return { job, runner: await ScriptedRunner.started('laptop', profile) };
}

test('a limited job frees its slot, spends no attempt, and resumes its session first at the reset', async () => {
  const { job, runner } = await running({}, { slots: 1 });
  const urgent = await submit({ priority: 9 });
  const other = await submit({ payload: { backend: 'codex' } });
  const progress = {
    sessionId: 's-1',
    folder: '/app',
    checkpoint: { round: 2 },
    chunks: [text(1, 'So far')],
    answered: true,
  };
  const { start } = await runner.failWith(job, 'rate_limit', inAnHour(), progress);
  expect(await show(job)).toMatchObject({ status: 'rate_limited', retryAt: inMs(HOUR), attempt: 1, output: 'So far' });
  expect(start).toMatchObject([{ jobId: other.id }]);
  await runner.finish(other);
  expect(await why(urgent)).toMatchObject({
    code: 'cooldown',
    fix: expect.stringContaining('bifrost runners release laptop --backend claude'),
  });

  await evictCoordinator();
  await pass(HOUR);
  expect((await runner.exchange()).start).toMatchObject([
    {
      jobId: job.id,
      lease: 2,
      attempt: 1,
      sessionId: 's-1',
      folder: '/app',
      checkpoint: { round: 2 },
      previous: { output: 'So far' },
    },
  ]);
});

test('other jobs go to another runner, but the limited one waits for its own', async () => {
  const { job, runner } = await running();
  await runner.failWith(job, 'rate_limit', inAnHour());
  const next = await submit();
  const desk = new ScriptedRunner('desk');
  expect([await runner.poll(), await desk.poll()]).toEqual([[], [next.id]]);
  await pass(HOUR);
  expect([await desk.poll(), await runner.poll()]).toEqual([[], [job.id]]);
});

test('at the reset one job goes first, and the rest follow once the model has answered it', async () => {
  const { job, runner } = await running({}, { slots: 3 });
  await runner.failWith(job, 'rate_limit', inAnHour());
  const rest = [await submit(), await submit()];
  await pass(HOUR);
  expect(await runner.poll()).toEqual([job.id]);
  expect((await runner.report(job, { answered: true })).start).toMatchObject(rest.map(({ id }) => ({ jobId: id })));
  expect((await runnerNamed('laptop')).holds).toEqual([]);
});

test('a trial that is cancelled makes way for another', async () => {
  const { job, runner } = await running();
  await runner.failWith(job, 'rate_limit', inAnHour());
  const next = await submit();
  await pass(HOUR);
  await runner.poll();
  await ok('DELETE', `/jobs/${job.id}`);
  expect(await runner.poll()).toEqual([next.id]);
});

test('a cooldown ends by the alarm, though the job that caused it is gone', async () => {
  const { job, runner } = await running();
  await runner.failWith(job, 'rate_limit', { resetAt: Date.now() + MINUTE });
  await ok('DELETE', `/jobs/${job.id}`);
  await runner.connect();
  const next = await submit();
  expect(await statusOf(next)).toBe('pending');
  await pass(MINUTE);
  expect(await statusOf(next)).toBe('running');
});

test("a limit on one model leaves the backend's other models free", async () => {
  const { job, runner } = await running();
  await runner.failWith(job, 'rate_limit', { ...inAnHour(), modelOnly: true });
  await submit();
  const sonnet = await submit({ payload: { model: 'sonnet' } });
  expect(await runner.poll()).toEqual([sonnet.id]);
});

test.each(['rate_limit', 'overloaded'])('%s with no reset backs off, doubling up to half an hour', async (kind) => {
  const { job, runner } = await running();
  for (const seconds of [15, 30, 60, 120, 240, 480, 960, 1800, 1800]) {
    await runner.failWith(job, kind);
    const wait = await waitOf(job);
    expect(wait).toBeGreaterThanOrEqual(seconds * 800);
    expect(wait).toBeLessThanOrEqual(seconds * SECOND);
    expect((await show(job)).error.includes('no reset time')).toBe(kind === 'rate_limit');
    await pass(wait);
    expect(await runner.poll()).toEqual([job.id]);
  }
  await runner.failWith(job, kind, {}, { answered: true });
  expect(await waitOf(job)).toBeLessThanOrEqual(15 * SECOND);
  expect(await show(job)).toMatchObject({ errorKind: kind, attempt: 1 });
});

test('a reset that has passed means now, but a limit that is still there then backs off', async () => {
  const { job, runner } = await running();
  const resetAt = Date.now() - MINUTE;
  expect((await runner.failWith(job, 'rate_limit', { resetAt })).start).toMatchObject([{ jobId: job.id, lease: 2 }]);
  await runner.failWith(job, 'rate_limit', { resetAt });
  expect(await waitOf(job)).toBeGreaterThanOrEqual(12 * SECOND);
});

test('a limit that never lifts fails the job in the end', async () => {
  const { job, runner } = await running();
  await env.DB.prepare('UPDATE jobs SET strikes = ?').bind(MAX_STRIKES).run();
  await evictCoordinator();
  await runner.failWith(job, 'rate_limit');
  expect(await show(job)).toMatchObject({
    status: 'failed',
    errorKind: 'rate_limit',
    error: expect.stringContaining('gave up'),
  });
});

test('with autoRetry false a limited job waits for a person, and retry-now starts it through the cooldown', async () => {
  const { job, runner } = await running({ autoRetry: false });
  await runner.failWith(job, 'rate_limit', { resetAt: Date.now() + 5 * HOUR });
  await pass(6 * HOUR);
  expect(await why(job)).toMatchObject({ code: 'rate_limited', summary: expect.stringContaining('autoRetry: false') });
  await ok('POST', `${JOBS}/${job.id}/resume`);
  expect(await runner.poll()).toEqual([job.id]);
  await runner.failWith(job, 'rate_limit', inAnHour());
  expect(await ok('POST', `${JOBS}/${job.id}/resume`)).toMatchObject({ id: job.id, status: 'pending' });
  expect(await runner.poll()).toEqual([job.id]);
});

test('a cancelled retry does not fire', async () => {
  const { job, runner } = await running();
  await runner.failWith(job, 'rate_limit', inAnHour());
  await ok('DELETE', `/jobs/${job.id}`);
  await pass(HOUR);
  expect(await runner.poll()).toEqual([]);
  expect(await show(job)).toMatchObject({ status: 'cancelled', retryAt: null });
});

test('a fallback moves a limited job on without its session, and back to whichever backend resets first', async () => {
  const { job, runner } = await running({ payload: { fallback: [{ backend: 'gemini' }] } });
  const moved = await runner.failWith(job, 'rate_limit', inAnHour(), { sessionId: 's-1', chunks: [text(1, 'So far')] });
  expect(moved.start).toMatchObject([
    { backend: 'gemini', model: 'gemini-3.1-pro-preview', sessionId: null, attempt: 1, previous: { output: 'So far' } },
  ]);
  await runner.failWith(job, 'rate_limit', { resetAt: Date.now() + 9 * HOUR }, { sessionId: 'g-1' });
  expect(await waitOf(job)).toBe(HOUR);
  await pass(HOUR);
  expect((await runner.exchange()).start).toMatchObject([{ backend: 'claude', model: 'opus', sessionId: null }]);
});

test('a waiting job uses its fallback while its own backend cools, but not while that is only busy', async () => {
  const { job, runner } = await running({}, { slots: 1, backends: ['claude'] });
  const desk = await ScriptedRunner.started('desk', { backends: ['codex'] });
  const flexible = await submit({ payload: { fallback: [{ backend: 'codex', model: 'gpt-6' }] } });
  expect(await desk.poll()).toEqual([]);
  await runner.failWith(job, 'rate_limit', inAnHour());
  expect((await desk.exchange()).start).toMatchObject([{ jobId: flexible.id, backend: 'codex', model: 'gpt-6' }]);
});

test('an overload tries each fallback once, then backs off', async () => {
  const { job, runner } = await running({ payload: { fallback: [{ backend: 'claude', model: 'sonnet' }] } });
  expect((await runner.failWith(job, 'overloaded', {}, { sessionId: 's-1' })).start).toMatchObject([
    { model: 'sonnet', sessionId: 's-1' },
  ]);
  expect((await runner.failWith(job, 'overloaded')).start).toEqual([]);
  expect((await runnerNamed('laptop')).holds).toEqual([]);
});

test.each(['auth', 'billing'])(
  'after %s one job fails and the rest of the queue is held until a trial passes',
  async (kind) => {
    const [first, beside, waiting] = [await submit(), await submit(), await submit()];
    const runner = await ScriptedRunner.started();
    await runner.failWith(first, kind);
    await runner.failWith(beside, kind);
    expect(await Promise.all([first, beside, waiting].map(statusOf))).toEqual(['failed', 'pending', 'pending']);
    expect(await why(waiting)).toMatchObject({ code: 'held', summary: expect.stringContaining(`${kind} met`) });

    await pass(4 * MINUTE);
    expect(await runner.poll()).toEqual([beside.id]);
    expect((await runner.failWith(beside, kind)).start).toEqual([]);
    await pass(4 * MINUTE);
    expect(await runner.poll()).toEqual([]);
    await pass(4 * MINUTE);
    expect((await runner.exchange()).start).toMatchObject([{ jobId: beside.id, attempt: 1 }]);
    expect((await runner.finish(beside)).start).toMatchObject([{ jobId: waiting.id }]);
  },
);

test.each([
  ['a change of .env', (runner) => Object.assign(runner.profile, { credentialsStamp: 'new' })],
  ['an operator', () => ok('POST', '/api/runners/laptop/release', { backend: 'claude' })],
])('%s lets a held backend work again', async (_, mend) => {
  const { job, runner } = await running();
  await runner.failWith(job, 'auth');
  const next = await submit();
  expect(await runner.poll()).toEqual([]);
  await mend(runner);
  expect(await runner.poll()).toEqual([next.id]);
});

test.each([
  ['draining', () => ok('POST', '/api/runners/first/drain')],
  ['unavailable', (first) => first.exchange({ profile: { ...first.profile, unavailable: 'Its disk is full.' } })],
  ['offline', (first) => first.exchange({ leaving: true })],
])("a job uses its fallback while its own backend's only runner is %s", async (_, takeAway) => {
  const first = await ScriptedRunner.started('first', { backends: ['claude'] });
  const second = await ScriptedRunner.started('second', { backends: ['codex'] });
  await takeAway(first);
  const job = await submit({ payload: { backend: 'claude', fallback: [{ backend: 'codex' }] } });
  expect(await why(job)).toMatchObject({ code: 'starting', runner: 'second' });
  expect((await second.exchange()).start).toMatchObject([{ jobId: job.id, backend: 'codex' }]);
});

test('a job that is limited after a crash stays, since its first agent may have worked unheard', async () => {
  const job = await submit({ payload: { worktree: true } });
  const first = await ScriptedRunner.started('first');
  await first.report(job, { outcome: { result: 'crashed', error: 'The runner died.' } });
  await ScriptedRunner.started('second');
  await first.failWith(job, 'rate_limit', { resetAt: Date.now() + HOUR, untouched: true });
  expect(await show(job)).toMatchObject({ status: 'rate_limited', runnerName: 'first' });
});

test('a job that is limited before any work moves to a runner that is free, and one that has worked waits', async () => {
  const [fresh, worked] = [
    await submit({ payload: { worktree: true } }),
    await submit({ payload: { worktree: true } }),
  ];
  const first = await ScriptedRunner.started('first');
  const second = await ScriptedRunner.started('second');
  const resetAt = Date.now() + HOUR;
  await first.failWith(
    fresh,
    'rate_limit',
    { resetAt, untouched: true },
    { sessionId: 'empty', work: { branch: 'b' } },
  );
  await first.failWith(worked, 'rate_limit', { resetAt }, { answered: true });
  const { start } = await second.exchange();
  expect(start).toMatchObject([{ jobId: fresh.id, sessionId: null, attempt: 1 }]);
  expect(start[0].work).toEqual({});
  expect(await show(worked)).toMatchObject({ status: 'rate_limited', runnerName: 'first' });
});
