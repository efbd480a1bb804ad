import { expect, test, vi } from 'vitest';
import {
  call,
  claim,
  HOUR,
  heartbeat,
  history,
  inMs,
  JOBS,
  log,
  MINUTE,
  ok,
  pass,
  patch,
  runnerNamed,
  SECOND,
  show,
  statusOf,
  submit,
  useEmptyPlane,
} from './plane.ts';

useEmptyPlane();

const health = () => ok('GET', '/health', undefined, { token: null });

test('a script heartbeats, lists, claims and reports', async () => {
  expect(await heartbeat()).toMatchObject({ name: 'bifrost', online: true, heartbeatSeconds: 30 });
  const { id } = await submit();
  const { jobs } = await ok('GET', `${JOBS}?status=pending`);
  const { leaseToken, ...running } = await ok('PATCH', `${JOBS}?id=${jobs[0].id}`, { status: 'running' });
  expect(running).toMatchObject({ id, status: 'running', runnerName: 'bifrost', attempt: 1, startedAt: inMs(0) });
  expect(await health()).toMatchObject({ status: 'ok', online: true, activeJobs: 1 });

  await ok('PATCH', JOBS, { id, leaseToken, output: 'Half', sessionId: 's-1' });
  const done = await ok('PATCH', JOBS, { id, leaseToken, status: 'done', output: 'Half and whole' });
  expect(done).toMatchObject({ status: 'done', output: 'Half and whole', sessionId: 's-1', completedAt: inMs(0) });
  expect(await log(done)).toBe('Half and whole');
  expect((await history(done)).map((event) => event.type)).toEqual(['prompt', 'start', 'completion']);
});

test.each([
  ['with their own names', (n) => `runner-${n}`],
  ['with no name', () => undefined],
])('of 50 claimants %s, one wins', async (_, nameOf) => {
  const job = await submit();
  const answers = await Promise.all(
    Array.from({ length: 50 }, (_, n) => patch(job, { status: 'running', runner: nameOf(n) })),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(49).fill(409)]);
  expect((await show(job)).runnerName).toBe(answers.find(({ status }) => status === 200).body.runnerName);
  expect((await history(job)).filter(({ type }) => type === 'start')).toHaveLength(1);
});

test('a claim that names its runner, and a report with its lease, can be repeated', async () => {
  const job = await submit();
  const claimed = await claim(job, 'a');
  expect(await claim(job, 'a')).toEqual(claimed);
  const report = { status: 'done', leaseToken: claimed.leaseToken };
  expect((await patch(job, report)).body).toEqual((await patch(job, report)).body);
  expect(await history(job)).toHaveLength(3);
});

test('a stale lease cannot finish a job', async () => {
  const job = await submit();
  const { leaseToken } = await claim(job, 'a');
  await patch(job, { status: 'pending' });
  const current = await claim(job, 'a');
  for (const body of [
    { status: 'done', leaseToken },
    { output: 'late', leaseToken },
    { status: 'done', runner: 'b' },
  ]) {
    expect(await patch(job, body)).toMatchObject({ status: 409, body: { code: 'stale_lease' } });
  }
  expect(current).toMatchObject(await show(job));
});

test('a claim must meet what the job asks for', async () => {
  await heartbeat({ runner: 'a', backends: ['gemini'], labels: ['gpu'], roots: ['/srv/app'] });
  await heartbeat({ runner: 'b' });
  const gemini = (payload) => ({ backend: 'gemini', ...payload });
  for (const asks of [
    { runner: 'b' },
    { labels: ['mac'] },
    { payload: { backend: 'codex' } },
    { payload: gemini({ cwd: '/srv/apple' }) },
  ]) {
    expect(await claim(await submit({ payload: gemini(), ...asks }), 'a')).toMatchObject({ code: 'not_eligible' });
  }
  expect(await claim(await submit({ labels: ['gpu'], payload: gemini({ project: 'app' }) }), 'a')).toMatchObject({
    status: 'running',
  });
});

test('a job that is patched to rate_limited turns pending at retryAt, and the log says so', async () => {
  const logged = vi.spyOn(console, 'log');
  const jobs = [await claim(await submit()), await claim(await submit())];
  const retryAt = inMs(HOUR);
  for (const job of jobs) await patch(job, { status: 'rate_limited', retryAt });
  await pass(HOUR - 1);
  expect(await show(jobs[0])).toMatchObject({ status: 'rate_limited', errorKind: 'rate_limit', retryAt });
  await pass(1);
  expect(await show(jobs[0])).toMatchObject({ status: 'pending', error: null, retryAt: null });
  expect(logged).toHaveBeenCalledWith('[retry] Fired 2 retry(s)');
  expect(await claim(jobs[0])).toMatchObject({ attempt: 1 });
});

test('retryAt can be moved, and belongs to a waiting job only', async () => {
  const job = await claim(await submit());
  expect((await patch(job, { retryAt: inMs(HOUR) })).status).toBe(400);
  expect((await patch(job, { status: 'scheduled' })).body.detail).toContain('retryAt is required');
  await patch(job, { status: 'rate_limited', retryAt: inMs(HOUR) });
  await patch(job, { retryAt: inMs(MINUTE) });
  await pass(MINUTE);
  expect(await statusOf(job)).toBe('pending');
});

test('the alarm turns a runner offline after three missed heartbeats, and a heartbeat brings it back', async () => {
  expect(await health()).toMatchObject({ online: false });
  await heartbeat();
  await pass(60 * SECOND);
  const { lastHeartbeatAt } = await heartbeat();
  await pass(90 * SECOND - 1);
  expect(await health()).toMatchObject({ online: true });
  await pass(1);
  expect(await health()).toMatchObject({ online: false });
  expect(await runnerNamed('bifrost')).toMatchObject({ online: false, lastHeartbeatAt });
  await heartbeat();
  expect((await ok('GET', '/api/runners')).runners).toMatchObject([{ name: 'bifrost', online: true }]);
});

test('heartbeats renew the lease of a portable job', async () => {
  const job = await claim(await submit({ portable: true }));
  for (let beat = 0; beat < 8; beat++) {
    await pass(MINUTE);
    await heartbeat();
  }
  expect(await statusOf(job)).toBe('running');
  await pass(5 * MINUTE);
  expect(await statusOf(job)).toBe('pending');
});

test('a failure by an operator is named as such, even with no reason', async () => {
  expect((await patch(await submit(), { status: 'failed' })).body).toMatchObject({
    errorKind: 'operator',
    error: 'It was marked as failed, with no reason given.',
  });
});

test('an illegal transition says what is allowed', async () => {
  const job = await submit();
  expect(await patch(job, { status: 'done', output: 'x' })).toMatchObject({
    status: 409,
    body: { code: 'illegal_transition', detail: expect.stringContaining('It can become running, failed, cancelled.') },
  });
  expect(await show(job)).toEqual(job);
  expect((await call('PATCH', JOBS, { status: 'failed' })).body.detail).toContain('id is required');
});

test('only an offline runner with no jobs can be forgotten', async () => {
  const job = await claim(await submit(), 'a');
  expect((await call('DELETE', '/api/runners/a')).body.detail).toContain('It is online');
  await pass(2 * MINUTE);
  expect((await call('DELETE', '/api/runners/a')).body.detail).toContain('It holds jobs');
  await ok('DELETE', `/jobs/${job.id}`);
  await ok('DELETE', '/api/runners/a');
  expect(await ok('GET', '/api/runners')).toEqual({ runners: [] });
});

test('a retryAt of 1970, which an unset epoch gives, means now', async () => {
  const job = await claim(await submit());
  expect((await patch(job, { status: 'rate_limited', retryAt: '1970-01-01T00:00:00Z' })).status).toBe(200);
  await expect.poll(() => statusOf(job)).toBe('pending');
});

test('a heartbeat that declares more than a row can hold is refused', async () => {
  const { status } = await call('POST', `${JOBS}?heartbeat=1`, { roots: Array(100).fill('€'.repeat(4000)) });
  expect([status, await ok('GET', '/api/runners')]).toEqual([413, { runners: [] }]);
});
