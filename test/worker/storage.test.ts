import { env } from 'cloudflare:workers';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { PlaneVariables } from '../../src/protocol/plane-settings.ts';
import { storageOf } from '../../src/worker/storage/rules.ts';
import {
  call,
  evictCoordinator,
  HOUR,
  inMs,
  log,
  MINUTE,
  ok,
  pass,
  SECOND,
  show,
  statusOf,
  submit,
  useEmptyPlane,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();

const storedBytes = async () => (await ok('GET', '/api/storage')).bytes;

test('a log takes a fraction of its size', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  const before = await storedBytes();
  const lines = Array.from({ length: 5000 }, (_, n) => `PASS test/suite-${n % 97}.test.ts (${n} ms) ✓\n`);
  await runner.finish(job, { chunks: lines.map((line, n) => ({ ...text(n + 1, line), type: 'stderr' })) });
  expect(await log(job)).toBe(lines.join(''));
  expect((await storedBytes()) - before).toBeLessThan(lines.join('').length / 3);
});

test('any text comes back as it was, in blocks that are packed and in those that are not', async () => {
  const runner = await ScriptedRunner.started();
  const piece = fc.tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.integer({ min: 1, max: 300 }));
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 5 }), async (pieces) => {
      const texts = pieces.map(([some, times]) => some.repeat(times));
      const job = await submit();
      await runner.poll();
      for (const [place, each] of texts.entries()) await runner.report(job, { chunks: [text(place + 1, each)] });
      await runner.finish(job);
      expect(await log(job)).toBe(texts.join(''));
    }),
    { seed: 1, numRuns: 10 },
  );
});

test.each([
  [399e6, undefined, 500e6, false],
  [400e6, undefined, 500e6, true],
  [505e6, undefined, 500e6, true],
  [600e6, undefined, 10e9, false],
  [450e6, 10_000, 10e9, false],
  [9e9, 0, null, false],
])('%d bytes with BIFROST_DATABASE_MB=%s are held against %s, with a warning: %s', (bytes, stated, limit, warns) => {
  const { limitBytes, warning } = storageOf(bytes, PlaneVariables.parse({ BIFROST_DATABASE_MB: stated }));
  expect([limitBytes, warning !== null]).toEqual([limit, warns]);
});

/** D1 answers as if the database had this size. */
function reportSize(bytes) {
  const d1 = Object.getPrototypeOf(env.DB);
  const { batch } = d1;
  vi.spyOn(d1, 'batch').mockImplementation(async function (statements) {
    const results = await batch.call(this, statements);
    return results.map((result) => ({ ...result, meta: { ...result.meta, size_after: bytes } }));
  });
}

test('every target is warned of a database that is nearly full, once a day', async () => {
  const told = [];
  vi.stubGlobal('fetch', async (...request) => {
    told.push(await new Request(...request).json());
    return new Response();
  });
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  await ok('POST', '/api/notifications', { name: 'hook', url: 'https://receiver.test/', events: ['done'] });
  reportSize(450e6);
  const work = async () => {
    for (let job = 0; job < 3; job++) await submit();
    await pass(SECOND);
  };
  await work();
  await expect.poll(() => told).toMatchObject([{ type: 'database_filling' }]);
  expect(told[0].data.text).toMatch(/450 MB of 500 MB \(90%\).*logDays/);
  await pass(MINUTE);
  await evictCoordinator();
  await work();
  await pass(24 * HOUR);
  await work();
  await expect.poll(() => told).toHaveLength(2);
  expect(Date.parse(told[1].timestamp) - Date.parse(told[0].timestamp)).toBeGreaterThanOrEqual(24 * HOUR);
});

/** As on a database with no free page: rows can be changed and deleted, and none added until a log has gone. */
const fillUp = () =>
  env.DB.exec(
    `CREATE TRIGGER no_room BEFORE INSERT ON events WHEN EXISTS (SELECT 1 FROM blocks WHERE job_seq = 1 AND lease = 1) BEGIN SELECT RAISE(FAIL, 'Exceeded maximum DB size'); END`,
  );

test('a full database costs a runner neither its job nor its result, and the advice makes room', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  const old = await submit();
  const runner = await ScriptedRunner.started();
  await runner.finish(old, { chunks: [text(1)] });
  await pass(25 * HOUR);
  const job = await submit({ portable: true });
  await runner.poll();
  const due = await submit({ scheduledAt: inMs(MINUTE) });
  await fillUp();

  const result = { reports: [{ jobId: job.id, lease: 1, chunks: [text(1)], outcome: { result: 'done' } }] };
  for (let beat = 0; beat < 12; beat++) {
    expect((await runner.attempt(result)).body).toMatchObject({ code: 'database_full' });
    await pass(30 * SECOND);
  }
  expect(await show(job)).toMatchObject({ status: 'running', stale: false });

  await expect.poll(async () => (await call('PATCH', '/api/settings', { logDays: 1 })).status).toBe(200);
  await expect
    .poll(async () => {
      await pass(30 * SECOND);
      return (await runner.attempt(result)).status;
    })
    .toBe(200);
  expect(await show(job)).toMatchObject({ status: 'done', attempt: 1, output: 'line 1\n' });
  await pass(10 * MINUTE);
  expect(await statusOf(due)).not.toBe('scheduled');
});
