// Counts are not timings, so they can be pinned. A rise here is a rise in somebody's bill: see docs/performance.md.
import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { FILE_LIMITS } from '../../src/protocol/file-rules.ts';
import { copyJob } from './history-seed.ts';
import { meterD1, readMeter } from './meter.ts';
import {
  coordinator,
  evictCoordinator,
  JOBS,
  ok,
  runSql,
  send,
  session,
  submit,
  tokenFor,
  useEmptyPlane,
  wipe,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();
meterD1(env.DB);

async function costOf(operation) {
  readMeter();
  await operation();
  return readMeter();
}

/** Each hot operation's cost on a plane with this many finished jobs, and as many waiting for a runner that is away. */
async function costsWith(history) {
  await wipe();
  const finished = await submit();
  await (await ScriptedRunner.started()).finish(finished);
  for (const { id } of [finished, await submit({ runner: 'away' })]) await copyJob(runSql, id, history);
  await evictCoordinator();
  await coordinator().tick();
  const runner = new ScriptedRunner('laptop', { slots: 1 });
  await runner.connect();
  const token = await tokenFor('client');

  const jobs = [];
  const get = (path, options) => () => ok('GET', path, undefined, options);
  const operations = {
    'submit and start': async () => jobs.push(await submit()),
    'submit and wait': async () => jobs.push(await submit()),
    heartbeat: () => runner.exchange(),
    'block of output': () =>
      runner.report(jobs[0], { chunks: [text(1), { seq: 2, type: 'tool', tool: 'Read', text: '' }] }),
    'finish and start the next': () => runner.finish(jobs[0]),
    'heartbeat after hibernation': async () => {
      await evictCoordinator();
      await runner.exchange();
    },
    get: () => get(`${JOBS}/${jobs[0].id}`, { token })(),
    'open a stream': async () => {
      const reader = (await send('GET', `${JOBS}/${jobs[1].id}/stream`)).body.getReader();
      // Its status, and the sign of life that follows the second look at the job.
      await reader.read();
      await reader.read();
      await reader.cancel();
    },
    why: () => get(`${JOBS}/${jobs[1].id}/why`)(),
    list: get(JOBS),
    'list by status': get(`${JOBS}?status=running,done,failed`),
    'list by runner': get(`${JOBS}?runner=away`),
    'list by type': get(`${JOBS}?type=clara`),
    health: get('/health'),
  };
  const costs = {};
  for (const [name, operation] of Object.entries(operations)) costs[name] = await costOf(operation);
  return costs;
}

test('no hot path costs more with 5,000 finished and waiting jobs than with 100', async () => {
  expect(await costsWith(5000)).toEqual(await costsWith(100));
});

test('each operation costs what it did', async () => {
  const lines = Object.entries(await costsWith(100)).map(
    ([name, { trips, queries, rowsRead, rowsWritten }]) =>
      `${name}: ${trips} trips, ${queries} queries, ${rowsRead} read, ${rowsWritten} written`,
  );
  expect(lines).toMatchInlineSnapshot(`
    [
      "submit and start: 1 trips, 3 queries, 7 read, 9 written",
      "submit and wait: 1 trips, 3 queries, 6 read, 7 written",
      "heartbeat: 1 trips, 2 queries, 3 read, 1 written",
      "block of output: 1 trips, 5 queries, 10 read, 6 written",
      "finish and start the next: 2 trips, 6 queries, 20 read, 11 written",
      "heartbeat after hibernation: 2 trips, 18 queries, 32 read, 2 written",
      "get: 2 trips, 2 queries, 6 read, 0 written",
      "open a stream: 2 trips, 2 queries, 8 read, 0 written",
      "why: 3 trips, 5 queries, 11 read, 0 written",
      "list: 2 trips, 2 queries, 52 read, 0 written",
      "list by status: 2 trips, 2 queries, 109 read, 0 written",
      "list by runner: 1 trips, 1 queries, 0 read, 0 written",
      "list by type: 1 trips, 1 queries, 0 read, 0 written",
      "health: 2 trips, 3 queries, 4 read, 0 written",
    ]
  `);
});

test('the largest requests stay within 50 queries', async () => {
  const runner = new ScriptedRunner('laptop', { slots: 1000 });
  await runner.connect();
  const requests = Array.from({ length: 1000 }, (_, n) =>
    session({ name: `n${n}`, after: n % 2 ? [`n${n - 1}`] : undefined, payload: { prompt: 'x'.repeat(1300) } }),
  );
  const headers = { 'idempotency-key': 'k' };
  expect((await costOf(() => ok('POST', JOBS, requests, { headers }))).queries).toBeLessThanOrEqual(50);

  await expect.poll(() => runner.held.size).toBe(500);
  await evictCoordinator();
  const usage = { inputTokens: 1, outputTokens: 1, cachedTokens: 0, costUsd: 1 };
  const results = ['done', 'failed', 'crashed', 'handed_back'];
  // Reports differ in which fields they change, as real ones do.
  const reports = [...runner.held.keys()].map((jobId, n) => ({
    jobId,
    lease: 1,
    chunks: n & 1 ? [text(1)] : [],
    sessionId: n & 2 ? 's' : undefined,
    folder: n & 4 ? '/app' : undefined,
    outcome: { result: results[(n >> 3) % 4], usage: n & 32 ? usage : undefined, warnings: n & 64 ? ['Careful'] : [] },
  }));
  expect((await costOf(() => runner.exchange({ reports }))).queries).toBeLessThanOrEqual(50);
});

test('files cost the same for each part, and stay within 50 queries when many jobs hand theirs in at once', async () => {
  const payload = { artifacts: ['*'] };
  const { jobs } = await ok(
    'POST',
    JOBS,
    Array.from({ length: 60 }, () => session({ payload })),
  );
  const runner = await ScriptedRunner.started('laptop', { slots: 60 });
  const data = btoa('x'.repeat(FILE_LIMITS.partBytes));
  const parts = [];
  await ok('POST', '/api/uploads', { data: 'AAAA' });
  const handIn = async () => parts.push((await ok('POST', `${JOBS}/${jobs[0].id}/parts`, { data })).id);
  expect(await costOf(handIn)).toMatchInlineSnapshot(`
    {
      "queries": 6,
      "rowsRead": 10,
      "rowsWritten": 5,
      "trips": 3,
    }
  `);
  const work = { artifacts: [{ name: 'a', bytes: FILE_LIMITS.partBytes, parts }] };
  const reports = jobs.map(({ id }) => ({ jobId: id, lease: 1, work, outcome: { result: 'done' } }));
  expect((await costOf(() => runner.exchange({ reports }))).queries).toBeLessThanOrEqual(50);
  expect(await ok('GET', `${JOBS}/${jobs[59].id}`)).toMatchObject({ status: 'done', ...work });
});
