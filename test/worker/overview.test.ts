import { expect, test } from 'vitest';
import {
  claim,
  HOUR,
  heartbeat,
  inMs,
  JOBS,
  MINUTE,
  ok,
  pass,
  patch,
  session,
  submit,
  useEmptyPlane,
} from './plane.ts';

useEmptyPlane();

const overview = (hours = 12) => ok('GET', `/api/overview?hours=${hours}`);
const at = (minutes) => `2099-01-01T00:${String(minutes).padStart(2, '0')}:00.000Z`;

test("a job's spans show where it ran and when it waited for a limit", async () => {
  await heartbeat({ runner: 'a' });
  const job = await claim(await submit(), 'a');
  await pass(MINUTE);
  await patch(job, { status: 'rate_limited', retryAt: inMs(10 * MINUTE) });
  expect((await overview()).jobs[0].spans.at(-1)).toMatchObject({ kind: 'rate_limited', start: at(1), end: null });
  await pass(11 * MINUTE);
  await claim(job, 'a');
  await pass(MINUTE);
  await patch(job, { status: 'done' });
  expect((await overview()).jobs[0].spans).toEqual([
    { kind: 'running', runner: 'a', start: at(0), end: at(1), became: 'rate_limited' },
    { kind: 'rate_limited', runner: 'a', start: at(1), end: at(11), became: 'pending' },
    { kind: 'running', runner: 'a', start: at(12), end: at(13), became: 'done' },
  ]);
});

test('a job that is cancelled in its first wait is not shown as running through it', async () => {
  const job = await claim(await submit(), 'a');
  await pass(MINUTE);
  await patch(job, { status: 'rate_limited', retryAt: inMs(HOUR) });
  await pass(30 * MINUTE);
  await patch(job, { status: 'cancelled' });
  expect((await overview()).jobs[0].spans).toMatchObject([
    { kind: 'running', end: at(1) },
    { kind: 'rate_limited', end: at(31), became: 'cancelled' },
  ]);
});

test('it has the jobs that are under way and those that ended in the period', async () => {
  await patch(await claim(await submit({ title: 'old' }), 'a'), { status: 'done' });
  await pass(2 * HOUR);
  await patch(await claim(await submit({ title: 'recent' }), 'a'), { status: 'failed' });
  await claim(await submit({ title: 'running' }), 'a');
  await submit({ scheduledAt: inMs(HOUR) });
  const { jobs, counts } = await overview(1);
  expect(jobs).toMatchObject([
    { title: 'running', spans: [{ end: null }] },
    { title: 'recent', spans: [{ became: 'failed' }] },
  ]);
  expect(counts).toEqual({ scheduled: 1, pending: 0, running: 1, rate_limited: 0 });
});

test('a count stops at the stated limit', async () => {
  await ok('POST', JOBS, Array(1000).fill(session()));
  await submit();
  expect(await overview()).toMatchObject({ limit: 1000, counts: { pending: 1000 } });
});

test('a job that has run and is queued again is still there', async () => {
  await heartbeat({ runner: 'a' });
  const job = await claim(await submit(), 'a');
  await pass(MINUTE);
  await patch(job, { status: 'rate_limited', retryAt: inMs(MINUTE) });
  await pass(2 * MINUTE);
  expect((await overview()).jobs).toMatchObject([{ status: 'pending', spans: [{ end: at(1) }, { end: at(2) }] }]);
});
