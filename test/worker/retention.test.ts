import { runDurableObjectAlarm } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { expect, test, vi } from 'vitest';
import { copyJob } from './history-seed.ts';
import { runHost, waitingRun } from './lived-in-plane.ts';
import { meterD1, readMeter } from './meter.ts';
import {
  alarmTime,
  call,
  coordinator,
  evictCoordinator,
  HOUR,
  history,
  JOBS,
  log,
  ok,
  pass,
  runSql,
  session,
  show,
  submit,
  useEmptyPlane,
} from './plane.ts';
import { text } from './scripted-runner.ts';

useEmptyPlane();
meterD1(env.DB);

const DAY = 24 * HOUR;
const EXPIRED = expect.stringMatching(/^\[bifrost\] This log expired on 2099-\d\d-\d\d: .*logDays.*\n$/);

const configure = (settings) => ok('PATCH', '/api/settings', settings);
const rowsIn = (table) => env.DB.prepare(`SELECT count(*) AS n FROM ${table}`).first('n');
const exists = async ({ id }) => (await call('GET', `${JOBS}/${id}`)).status === 200;

async function finished(runner, job) {
  await runner.poll();
  const work = { branch: 'fix', commit: 'abc' };
  await runner.report(job, { chunks: [text(1)], work, outcome: { result: 'done', patch: '+x' } });
  return job;
}
const doneJob = async (runner) => finished(runner, await submit({ payload: { worktree: true } }));

test('a log and its diff expire after 30 days and say so, on a plane that never hibernates, and the record stays', async () => {
  const runner = await runHost();
  await pass(10 * DAY);
  const job = await doneJob(runner);
  const record = await show(job);
  await pass(30 * DAY - 1);
  expect(await log(job)).toBe('line 1\n');
  await pass(DAY);
  expect(await log(job)).toEqual(EXPIRED);
  expect(await ok('GET', `${JOBS}/${job.id}/stream`)).toContain('This log expired');
  expect((await call('GET', `${JOBS}/${job.id}/diff`)).body.detail).toContain('expired');
  await pass(100 * DAY);
  expect([await show(job), (await history(job)).length]).toEqual([record, 3]);
});

test('a coordinator that wakes every day still comes to the first expiry', async () => {
  const job = await doneJob(await runHost());
  for (let day = 0; day < 31; day++) {
    await evictCoordinator();
    await coordinator().tick();
    await pass(DAY);
  }
  expect(await log(job)).toEqual(EXPIRED);
});

test('a shorter logDays takes effect at once, 0 keeps logs for ever, and an idle plane wakes once a day', async () => {
  const job = await doneJob(await runHost());
  await configure({ logDays: 0 });
  await pass(40 * DAY);
  expect(await log(job)).toBe('line 1\n');
  await configure({ logDays: 35 });
  expect(await log(job)).toEqual(EXPIRED);
  await pass(DAY);
  expect(await alarmTime()).toBe(Date.now() + DAY);
});

test('a record goes with all its rows after recordDays, and its number is not given again', async () => {
  await configure({ recordDays: 10 });
  const runner = await runHost();
  const first = await submit();
  const second = await ok('POST', JOBS, session({ after: [first.id] }), { headers: { 'idempotency-key': 'k' } });
  for (const job of [first, second]) await finished(runner, job);
  await pass(10 * DAY - 1);
  expect(await exists(first)).toBe(true);
  await pass(DAY);
  for (const table of ['jobs', 'events', 'blocks', 'patches', 'dependencies', 'submissions']) {
    expect(await rowsIn(table), table).toBe(0);
  }
  await evictCoordinator();
  await submit();
  expect(await env.DB.prepare('SELECT seq FROM jobs').first('seq')).toBe(3);
});

test('an idempotency key gives its job for 7 days, however short recordDays is, and then makes a new one', async () => {
  await configure({ recordDays: 1 });
  const keyed = () => ok('POST', JOBS, session(), { headers: { 'idempotency-key': 'k' } });
  const job = await finished(await runHost(), await keyed());
  await pass(7 * DAY - 1);
  expect((await keyed()).id).toBe(job.id);
  await pass(DAY);
  expect([await exists(job), (await keyed()).status]).toEqual([false, 'pending']);
});

test('an unfinished job keeps its own log and the jobs that it comes after, until it ends', async () => {
  await configure({ logDays: 1, recordDays: 20 });
  const runner = await runHost();
  const [early, limited] = [await submit(), await submit({ autoRetry: false, payload: { exclusive: false } })];
  const waiting = await submit({ after: [early.id, limited.id] });
  await finished(runner, early);
  await runner.failWith(limited, 'rate_limit', {}, { chunks: [text(1)] });
  await pass(25 * DAY);
  expect([await log(early), await log(limited)]).toEqual(['line 1\n', 'line 1\n']);

  await configure({ recordDays: 30 });
  await ok('DELETE', `${JOBS}/${waiting.id}`);
  await pass(DAY);
  expect([await log(early), await log(limited)]).toEqual([EXPIRED, 'line 1\n']);
  await pass(5 * DAY);
  expect([await exists(early), await exists(limited)]).toEqual([false, true]);
});

test("an unfinished run keeps its tasks' logs, and their records stay until the run goes", async () => {
  await configure({ logDays: 1, recordDays: 8 });
  const { runId, task, say } = await waitingRun(await runHost());
  await pass(20 * DAY);
  expect(await log(task)).toBe('built\n');

  await ok('DELETE', `/api/runs/${runId}`);
  await say([]);
  await say([], { release: true });
  await pass(7 * DAY);
  expect([await log(task), (await ok('GET', `/api/runs/${runId}/verify`)).ok]).toEqual([EXPIRED, true]);
  await pass(3 * DAY);
  for (const table of ['runs', 'run_steps', 'run_events', 'jobs']) expect(await rowsIn(table), table).toBe(0);
});

test('a turn expires a few jobs and reads no table through, and the turns after it do the rest', async () => {
  const runner = await runHost();
  await configure({ logDays: 10, recordDays: 12 });
  await copyJob(runSql, (await doneJob(runner)).id, 299);
  await evictCoordinator();
  await pass(5 * DAY);
  await copyJob(runSql, (await doneJob(runner)).id, 4999);
  await pass(5 * DAY - 1);

  const costs = [];
  for (const end = Date.now() + 3 * DAY; (await alarmTime()) < end; ) {
    vi.setSystemTime(await alarmTime());
    readMeter();
    await runDurableObjectAlarm(coordinator());
    costs.push(readMeter());
  }
  expect(await rowsIn('jobs')).toBe(5000);
  expect(costs.length).toBeGreaterThan(12);
  expect(Math.max(...costs.map(({ rowsRead }) => rowsRead))).toBeLessThan(2000);
  expect(Math.max(...costs.map(({ queries }) => queries))).toBeLessThan(20);
});
