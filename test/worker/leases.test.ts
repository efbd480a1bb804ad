import { runInDurableObject } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { expect, test, vi } from 'vitest';
import { EXCHANGE_PATH } from '../../src/protocol/exchange.ts';
import worker from '../../src/worker/index.ts';
import {
  alarmTime,
  call,
  claim,
  coordinator,
  evictCoordinator,
  HOUR,
  history,
  inMs,
  JOBS,
  log,
  MINUTE,
  ok,
  outage,
  pass,
  patch,
  runnerNamed,
  SECOND,
  session,
  show,
  statusOf,
  submit,
  useEmptyPlane,
  why,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();

const crashed = { outcome: { result: 'crashed', error: 'The runner was killed.' } };

test('a job stays with its silent runner, says so, and takes its late result', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  await pass(11 * HOUR);
  expect(await new ScriptedRunner('desk').poll()).toEqual([]);
  expect(await show(job)).toMatchObject({ status: 'running', stale: true });
  expect((await ok('GET', JOBS)).jobs[0].stale).toBe(true);
  expect(await why(job)).toMatchObject({ code: 'stale', summary: expect.stringContaining('fails as runner_lost') });
  await runner.finish(job, { chunks: [text(1, 'All done')] });
  expect(await show(job)).toMatchObject({ status: 'done', stale: false, output: 'All done' });
});

test('after 12 hours of silence its jobs fail as runner_lost, running or handed back', async () => {
  const [active, drained] = [await submit(), await submit()];
  const runner = await ScriptedRunner.started();
  await runner.exchange({
    leaving: true,
    reports: [{ jobId: drained.id, lease: 1, outcome: { result: 'handed_back' } }],
  });
  expect(await runnerNamed('laptop')).toMatchObject({ online: false });
  await pass(12 * HOUR - 1);
  expect([await show(active), await show(drained)]).toMatchObject([
    { status: 'running' },
    { status: 'pending', stale: true },
  ]);
  await pass(1);
  for (const job of [active, drained])
    expect(await show(job)).toMatchObject({ status: 'failed', errorKind: 'runner_lost' });
  // Only the expiry of logs is left to wake for.
  expect(await alarmTime()).toBeGreaterThan(Date.now() + 29 * 24 * HOUR);
});

test('a crash spends an attempt and resumes the session, up to maxAttempts, but a drain spends none', async () => {
  const job = await submit({ maxAttempts: 2 });
  const runner = await ScriptedRunner.started();
  const drain = { sessionId: 's-1', outcome: { result: 'handed_back', error: 'Shutting down.' } };
  expect((await runner.report(job, drain)).start).toMatchObject([
    { lease: 2, attempt: 1, previous: { reason: 'Shutting down.' } },
  ]);
  expect((await runner.report(job, crashed)).start).toMatchObject([{ lease: 3, attempt: 2, sessionId: 's-1' }]);
  await runner.report(job, crashed);
  expect(await show(job)).toMatchObject({
    status: 'failed',
    errorKind: 'runner_lost',
    error: expect.stringContaining('attempt 2 of 2'),
  });
});

test('a portable job moves when its lease runs out, and its first holder can add to its log but change nothing', async () => {
  const job = await submit({ portable: true });
  const first = await ScriptedRunner.started('first');
  await first.report(job, { sessionId: 's-1', folder: '/one', chunks: [text(1, 'first 1\n')] });
  const second = new ScriptedRunner('second');
  await pass(5 * MINUTE - 1);
  expect(await second.poll()).toEqual([]);
  await pass(1);
  expect((await second.exchange()).start).toMatchObject([
    { lease: 2, attempt: 2, sessionId: null, folder: null, previous: { output: 'first 1\n' } },
  ]);
  await second.report(job, { chunks: [text(1, 'second 1\n')] });

  expect((await first.exchange()).stop).toMatchObject([{ jobId: job.id, lease: 1 }]);
  await first.finish(job, { sessionId: 's-1', chunks: [text(2, 'first 2\n')] });
  expect(await show(job)).toMatchObject({
    status: 'running',
    runnerName: 'second',
    sessionId: null,
    output: 'first 1\nsecond 1\n',
  });
  expect(await log(job)).toBe(
    'first 1\nfirst 2\n[bifrost] The job was interrupted here, and started again.\nsecond 1\n',
  );
});

test('a portable job that was handed back moves too', async () => {
  const job = await submit({ portable: true });
  const first = await ScriptedRunner.started('first');
  await first.exchange({ leaving: true, reports: [{ jobId: job.id, lease: 1, outcome: { result: 'handed_back' } }] });
  await pass(5 * MINUTE);
  expect((await new ScriptedRunner('second').exchange()).start).toMatchObject([{ jobId: job.id, attempt: 1 }]);
});

test("a runner cannot report on another's lease", async () => {
  const job = await submit();
  await ScriptedRunner.started('first');
  await new ScriptedRunner('second').finish(job, { lease: 1, chunks: [text(1)] });
  expect([await statusOf(job), await log(job)]).toEqual(['running', '']);
});

test('an exchange that arrives twice, or late, changes nothing more', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  const message = (report) => runner.message({ reports: [{ jobId: job.id, lease: 1, ...report }] });
  const usage = { inputTokens: 5, outputTokens: 2, cachedTokens: 0, costUsd: 0.5 };
  const early = message({ sessionId: 'old', chunks: [text(1)] });
  const later = message({ sessionId: 'new', chunks: [text(1), text(2)] });
  const last = message({ outcome: { result: 'done', usage } });
  for (const sent of [early, later, early, last, last, early]) await ok('POST', EXCHANGE_PATH, sent);
  expect(await show(job)).toMatchObject({ status: 'done', sessionId: 'new', output: 'line 1\nline 2\n', usage });
  expect(await history(job)).toHaveLength(3);
});

test('usage adds up over leases', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  const usage = { inputTokens: 5, outputTokens: 2, cachedTokens: 1, costUsd: 0.25 };
  for (const result of ['handed_back', 'done']) await runner.report(job, { outcome: { result, usage } });
  expect((await show(job)).usage).toEqual({ inputTokens: 10, outputTokens: 4, cachedTokens: 2, costUsd: 0.5 });
});

test('after its own outage the plane gives runners time to come back', async () => {
  const jobs = [await submit({ portable: true }), await submit()];
  const back = await ScriptedRunner.started('back');
  const abandoned = await submit();
  await ScriptedRunner.started('gone');
  await outage(20 * HOUR);
  await pass(80 * SECOND);
  await evictCoordinator();
  expect(await Promise.all([...jobs, abandoned].map(statusOf))).toEqual(['running', 'running', 'running']);
  expect((await back.exchange()).stop).toEqual([]);
  await pass(10 * SECOND);
  expect(await Promise.all([...jobs, abandoned].map(statusOf))).toEqual(['running', 'running', 'failed']);
});

test('a second machine cannot take the name of a runner that is online, nor get its pushes', async () => {
  const original = new ScriptedRunner();
  await original.connect();
  const namesake = new ScriptedRunner('laptop', {}, { spoolId: 'another' });
  expect(await namesake.connect()).toMatchObject({ type: 'refusal', problem: { code: 'name_taken' } });
  const job = await submit();
  await expect.poll(() => original.held.has(job.id)).toBe(true);
  expect(namesake.pushes).toEqual([]);

  await pass(2 * MINUTE);
  expect((await namesake.exchange()).start).toMatchObject([{ jobId: job.id, lease: 2, attempt: 2 }]);
});

test('a wiped coordinator rebuilds from D1 when the cron trigger calls', async () => {
  const job = await claim(await submit());
  await patch(job, { status: 'rate_limited', retryAt: inMs(HOUR) });
  await runInDurableObject(coordinator(), (_, state) =>
    Promise.all([state.storage.deleteAll(), state.storage.deleteAlarm()]),
  );
  await evictCoordinator();
  await worker.scheduled({}, env);
  await pass(HOUR);
  expect(await statusOf(job)).toBe('pending');
});

test('the alarm rings by itself', async () => {
  vi.useRealTimers();
  const job = await submit({ scheduledAt: inMs(300) });
  await expect.poll(() => statusOf(job)).toBe('pending');
});

test('while D1 fails nothing is acknowledged, and afterwards the retry queue catches up', async () => {
  const job = await submit({ scheduledAt: inMs(MINUTE) });
  await env.DB.exec("CREATE TRIGGER outage BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'storage is down'); END");
  const refused = await call('POST', JOBS, session());
  expect([refused.status, refused.body.code, refused.headers.get('retry-after')]).toEqual([503, 'unavailable', '1']);
  await pass(MINUTE + 20 * SECOND);
  expect((await ok('GET', JOBS)).jobs).toEqual([job]);

  await env.DB.exec('DROP TRIGGER outage');
  await pass(MINUTE);
  expect(await statusOf(job)).toBe('pending');
});

test('a write from an outdated copy of a job is rolled back with its event', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  await env.DB.exec("UPDATE jobs SET status = 'cancelled', completed_at = 1, version = version + 1");
  const report = { reports: [{ jobId: job.id, lease: 1, outcome: { result: 'done' } }] };
  expect((await runner.attempt(report)).status).toBe(503);
  expect((await runner.attempt(report)).status).toBe(200);
  expect([await statusOf(job), (await history(job)).at(-1).type]).toEqual(['cancelled', 'start']);
});

test('an operator can move a job away from its runner only once that is offline', async () => {
  const job = await submit();
  const first = await ScriptedRunner.started('first');
  const second = new ScriptedRunner('second');
  await patch(job, { status: 'pending' });
  expect([await second.poll(), await first.poll()]).toEqual([[], [job.id]]);
  await pass(2 * MINUTE);
  await patch(job, { status: 'pending' });
  expect(await second.poll()).toEqual([job.id]);
});

test('a runner can be forgotten as soon as the job that waited for it is cancelled', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  await runner.exchange({
    reports: [{ jobId: job.id, lease: 1, outcome: { result: 'handed_back' } }],
    profile: { ...runner.profile, unavailable: 'It is shutting down.' },
    leaving: true,
  });
  await evictCoordinator();
  expect((await call('DELETE', '/api/runners/laptop')).body.detail).toContain('It holds jobs');
  await ok('DELETE', `/jobs/${job.id}`);
  expect(await ok('DELETE', '/api/runners/laptop')).toMatchObject({ name: 'laptop' });
});

test('a runner that has forgotten a lease is told whether it had run', async () => {
  const [reported, silent] = [await submit(), await submit()];
  const runner = await ScriptedRunner.started();
  await runner.report(reported, { chunks: [text(1)] });
  runner.held.clear();
  expect((await runner.exchange()).start).toMatchObject([
    { jobId: reported.id, hasRun: true },
    { jobId: silent.id, hasRun: false },
  ]);
});

test('where an error advises a retry, why offers the session as the other way', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  const error = `It broke. Once that is put right: bifrost retry ${job.id.slice(0, 8)}`;
  await runner.failWith(job, 'agent', { error }, { sessionId: 's1' });
  expect((await why(job)).fix).toMatch(/as the error says, or .*: bifrost resume/);
});
