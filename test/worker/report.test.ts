import { env } from 'cloudflare:workers';
import { expect, test, vi } from 'vitest';
import { REPORT_MAX_JOBS, Report } from '../../src/protocol/report.ts';
import { ENDED_ON_A_QUESTION } from '../../src/protocol/work.ts';
import {
  call,
  claim,
  HOUR,
  inMs,
  JOBS,
  MINUTE,
  ok,
  pass,
  patch,
  show,
  submit,
  tokenFor,
  useEmptyPlane,
  why,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const report = async (query = '') => Report.parse(await ok('GET', `/api/report${query}`));
const titles = (jobs) => jobs.map(({ title }) => title);
const usage = (costUsd) => ({ inputTokens: 100, outputTokens: 10, cachedTokens: 0, costUsd });
const work = (files, passed, branch = `bifrost/${files}`) => ({
  branch,
  diffstat: { files, insertions: files, deletions: 0 },
  ...(passed && { verification: { command: 'npm test', passed, rounds: 1, output: '' } }),
});

test('each job is in one section, and only the open ones may be older than the period', async () => {
  await ok('DELETE', `${JOBS}/${(await submit({ title: 'old' })).id}`);
  await submit({ title: 'later', scheduledAt: inMs(48 * HOUR) });
  await pass(13 * HOUR);
  const runner = await ScriptedRunner.started();
  async function run(title, end, payload) {
    const job = await submit({ title, payload });
    await runner.poll();
    await end(job);
  }
  await run('checked', (job) =>
    runner.finish(job, { work: work(2, true), outcome: { result: 'done', usage: usage(1.5) } }),
  );
  await run('unchecked', (job) => runner.finish(job, { work: work(1), outcome: { result: 'done', usage: usage(2) } }));
  await run(
    'idle',
    (job) => runner.finish(job, { work: work(0, true), outcome: { result: 'done', usage: usage(null) } }),
    { backend: 'codex' },
  );
  await run('wrong', (job) => runner.failWith(job, 'model'));

  const found = await report();
  expect([found.branches, found.finished, found.failed, found.cancelled, found.open].map(titles)).toEqual([
    ['checked', 'unchecked'],
    ['idle'],
    ['wrong'],
    [],
    ['later'],
  ]);
  expect(found.counts).toMatchObject({ done: 3, branches: 2, verified: 1, failed: 1, cancelled: 0, scheduled: 1 });
  expect(found.failed[0].why.fix).toContain('--model');
  expect(found.spend).toMatchObject([
    { backend: 'claude', jobs: 3, unpriced: 1, inputTokens: 200, costUsd: 3.5 },
    { backend: 'codex', jobs: 1, unpriced: 1, costUsd: null },
  ]);
  expect(titles(found.costliest)).toEqual(['unchecked', 'checked', 'idle', 'wrong']);
  expect(titles((await report(`?since=${inMs(-14 * HOUR)}`)).cancelled)).toEqual(['old']);
});

test('a failed job that was retried leaves the failures to its retry, and its cost still counts', async () => {
  const runner = await ScriptedRunner.started();
  const retry = (job) => ok('POST', `${JOBS}/${job.id}/retry`);
  const first = await submit();
  await runner.poll();
  await runner.failWith(first, 'verify', { usage: usage(1) });
  const second = await retry(first);
  expect(await report()).toMatchObject({ failed: [], open: [{ id: second.id }], counts: { failed: 0 } });

  await runner.poll();
  await runner.failWith(second, 'verify', { usage: usage(2) });
  expect(await report()).toMatchObject({ failed: [{ id: second.id }], counts: { failed: 1 } });

  const third = await retry(second);
  await runner.poll();
  await runner.finish(third, { outcome: { result: 'done', usage: usage(4) } });
  expect(await report()).toMatchObject({ failed: [], counts: { failed: 0, done: 1 }, spend: [{ costUsd: 7 }] });
});

test('a branch is listed and counted once, as its last follow-up left it, and all of its cost counts', async () => {
  const runner = await ScriptedRunner.started();
  async function finished(job, folder, done) {
    await runner.poll();
    await runner.finish(job, { folder, work: done, outcome: { result: 'done', usage: usage(1) } });
    return job;
  }
  const followUp = (job) => ok('POST', `${JOBS}/${job.id}/resume`, { prompt: 'And more' });
  const first = await finished(await submit(), '/trees/shop', work(1, true, 'fix'));
  const namesake = await finished(await submit(), '/trees/billing', work(1, true, 'fix'));
  const second = await followUp(first);
  expect((await report()).branches).toMatchObject([{ id: first.id }, { id: namesake.id }]);

  await finished(second, '/trees/shop', work(2, true, 'fix'));
  const third = await finished(await followUp(second), '/trees/shop', work(3, false, 'fix'));
  expect(await report()).toMatchObject({
    branches: [{ id: namesake.id }, { id: third.id }],
    finished: [],
    counts: { done: 2, branches: 2, verified: 1 },
    spend: [{ jobs: 4, costUsd: 4 }],
  });
});

test('a job that ended on a question is listed until it has a follow-up', async () => {
  const runner = await ScriptedRunner.started();
  const job = await submit();
  await runner.poll();
  await runner.finish(job, { outcome: { result: 'done', warnings: [ENDED_ON_A_QUESTION] } });
  expect((await report()).questions).toMatchObject([{ id: job.id }]);
  await ok('POST', `${JOBS}/${job.id}/resume`, { prompt: 'Yes' });
  expect((await report()).questions).toEqual([]);
});

test('no advice is to retry a job that has been taken up since', async () => {
  const runner = await ScriptedRunner.started();
  const first = await submit();
  const second = await submit({ after: first.id });
  await runner.poll();
  const retryFirst = `bifrost retry ${first.id.slice(0, 8)}`;
  await runner.report(first, {
    outcome: { result: 'failed', error: `It broke. Once that is put right: ${retryFirst}` },
  });
  expect((await report()).failed.find(({ id }) => id === second.id).error).toContain(retryFirst);

  const followUp = await ok('POST', `${JOBS}/${first.id}/resume`);
  const told = JSON.stringify([
    await report(),
    await show(second),
    await why(second),
    await why(first),
    (await ok('GET', JOBS)).jobs[1],
  ]);
  expect(told).not.toContain(retryFirst);
  expect(told).toContain(`Run this one again: bifrost retry ${second.id.slice(0, 8)}`);
  expect(await why(first)).toMatchObject({
    summary: expect.stringMatching(/: It broke\.$/),
    fix: expect.stringContaining(`bifrost show ${followUp.id.slice(0, 8)}`),
  });
});

test('a job that failed before any agent started has spent nothing, not an unknown amount', async () => {
  const runner = await ScriptedRunner.started();
  const job = await submit();
  await runner.poll();
  await runner.failWith(job, 'setup');
  expect(await report()).toMatchObject({ counts: { failed: 1 }, spend: [] });
});

test('waits for a limit that overlap are counted once, and only within the period', async () => {
  async function limitedFor(minutes) {
    const job = await submit();
    await claim(job);
    await patch(job, { status: 'rate_limited', retryAt: inMs(minutes * MINUTE) });
  }
  await limitedFor(30);
  await pass(10 * MINUTE);
  await limitedFor(30);
  await pass(50 * MINUTE);
  await limitedFor(600);
  await pass(5 * MINUTE);
  expect((await report()).limits).toEqual({ seconds: 45 * 60, waits: 3, jobs: 3 });
  expect((await report(`?since=${inMs(-30 * MINUTE)}`)).limits).toEqual({ seconds: 10 * 60, waits: 2, jobs: 2 });
});

test('with 100,000 jobs it reads a bounded number of rows, and says what it left out', async () => {
  await submit();
  const { results: columns } = await env.DB.prepare("SELECT name FROM pragma_table_info('jobs')").all();
  const own = {
    seq: 'n',
    id: "printf('%016x', n)",
    status: "iif(n % 2, 'done', 'scheduled')",
    queue: 'NULL',
    work: `iif(n % 100 = 1, NULL, json_object('branch', 'bifrost/' || n))`,
    completed_at: `iif(n % 2, ${Date.now()} - n, NULL)`,
  };
  await env.DB.prepare(
    `WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)
     INSERT INTO jobs SELECT ${columns.map(({ name }) => own[name] ?? `"${name}"`)} FROM numbers, (SELECT * FROM jobs WHERE seq = 1)`,
  ).run();
  const batch = vi.spyOn(env.DB, 'batch');

  const found = await report('?limit=10');
  expect(found).toMatchObject({
    truncated: true,
    counts: { done: REPORT_MAX_JOBS },
    since: inMs(-2 * REPORT_MAX_JOBS - 1),
  });
  expect([found.finished.length, found.open.length]).toEqual([10, 10]);
  const reads = batch.mock.settledResults.flatMap(({ value }) => value.map(({ meta }) => meta.rows_read));
  expect(Math.max(...reads)).toBeLessThan(90_000);
  expect(reads.length).toBeGreaterThan(0);
});

test("a runner's token gets no report", async () => {
  expect((await call('GET', '/api/report', undefined, { token: await tokenFor('runner') })).status).toBe(403);
});
