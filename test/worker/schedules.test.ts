import { env } from 'cloudflare:workers';
import { expect, test, vi } from 'vitest';
import {
  call,
  claim,
  coordinator,
  evictCoordinator,
  HOUR,
  JOBS,
  MINUTE,
  ok,
  outage,
  pass,
  patch,
  session,
  statusOf,
  submit,
  tokenFor,
  useEmptyPlane,
  why,
} from './plane.ts';

useEmptyPlane();

const SCHEDULES = '/api/schedules';
const request = (more) => ({ name: 'hourly', cron: '0 * * * *', job: session(), ...more });
const create = (more) => ok('POST', SCHEDULES, request(more));
const read = (name = 'hourly') => ok('GET', `${SCHEDULES}/${name}`);
const change = (body, name = 'hourly') => ok('PATCH', `${SCHEDULES}/${name}`, body);
const jobs = async () => (await ok('GET', `${JOBS}?order=asc&limit=200`)).jobs;
const outcomes = async (name) => (await read(name)).history.map(({ outcome, count }) => `${outcome} ${count}`);
const at = (time) => `2099-01-01T${time}:00.000Z`;

async function finish(job) {
  await claim(job, 'laptop');
  await patch(job, { status: 'done' });
}

test('each tick creates the job once, at its time in the zone, through evictions and spare alarms', async () => {
  const job = session({ title: 'Tidy', priority: 4, payload: { worktree: true, verify: 'npm test' } });
  const schedule = await create({ cron: '0 9,10 * * *', timeZone: 'asia/tehran', overlap: 'allow', job });
  expect(schedule).toMatchObject({ timeZone: 'Asia/Tehran', nextRunAt: at('05:30'), paused: false, lastJob: null });

  await pass(5.5 * HOUR - 1);
  expect(await jobs()).toEqual([]);
  await pass(1);
  await evictCoordinator();
  await Promise.all([coordinator().tick(), coordinator().tick()]);
  await pass(2 * HOUR);

  const created = await jobs();
  expect(created.map(({ createdAt }) => createdAt)).toEqual([at('05:30'), at('06:30')]);
  expect(created[0]).toMatchObject({ title: 'Tidy', priority: 4, scheduleId: schedule.id, status: 'pending' });
  expect(created[0].payload).toEqual((await submit(job)).payload);
  expect(await read()).toMatchObject({ nextRunAt: '2099-01-02T05:30:00.000Z', lastJob: { id: created[1].id } });
});

test('a tick whose commit fails leaves no job behind, and is made up once', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  await create({ overlap: 'allow' });
  await env.DB.exec("CREATE TRIGGER broken BEFORE UPDATE ON schedules BEGIN SELECT RAISE(ABORT, 'no'); END");
  await pass(HOUR + 5000);
  expect(await jobs()).toEqual([]);
  await env.DB.exec('DROP TRIGGER broken');
  await pass(MINUTE);
  expect(await jobs()).toHaveLength(1);
});

test('by default ticks are skipped while the last job is unfinished, and the history says so', async () => {
  await create();
  await pass(4 * HOUR);
  const [first, ...others] = await jobs();
  expect(others).toEqual([]);
  expect((await read()).history[0]).toEqual({
    outcome: 'overlapped',
    at: at('02:00'),
    count: 3,
    jobId: first.id,
    text: `Skipped 3 ticks, because job ${first.id.slice(0, 8)} had not finished.`,
  });
  await finish(first);
  await pass(HOUR);
  expect(await outcomes()).toEqual(['created 1', 'overlapped 3', 'created 1']);
});

test('with overlap replace, a tick cancels the unfinished job', async () => {
  await create({ overlap: 'replace' });
  await pass(2 * HOUR);
  expect(await jobs()).toMatchObject([
    { status: 'cancelled', error: expect.stringContaining('"hourly" has replaced it') },
    { status: 'pending' },
  ]);
  expect((await why((await jobs())[0])).summary).toContain('"hourly" has replaced it');
});

test.each([
  ['once', 5.5 * HOUR, ['created 1', 'missed 4']],
  ['once', 1.5 * HOUR, ['created 1']],
  ['skip', 5.5 * HOUR, ['missed 5']],
  ['skip', 5 * HOUR + 4 * MINUTE, ['created 1', 'missed 4']],
  ['skip', HOUR + 6 * MINUTE, ['missed 1']],
  ['once', 2000.5 * HOUR, ['created 1', 'missed 1000']],
])('with missed %s, an outage of %i ms gives %j', async (missed, ms, expected) => {
  await create({ missed, overlap: 'allow' });
  await outage(ms);
  expect(await outcomes()).toEqual(expected);
  expect(await jobs()).toHaveLength(expected.includes('created 1') ? 1 : 0);
  expect(Date.parse((await read()).nextRunAt)).toBe(Math.ceil(Date.now() / HOUR) * HOUR);
});

test('a paused schedule makes nothing up when it resumes, and can be run by hand meanwhile', async () => {
  await create();
  expect(await change({ paused: true })).toMatchObject({ paused: true, nextRunAt: null });
  await pass(3.5 * HOUR);
  expect(await change({ cron: '15 * * * *' })).toMatchObject({ paused: true });
  const { status, body: job } = await call('POST', `${SCHEDULES}/HOURLY/run`);
  expect(status).toBe(201);
  expect(await change({ paused: false })).toMatchObject({ nextRunAt: at('04:15'), lastJob: { id: job.id } });
  expect(await outcomes()).toEqual(['manual 1']);
});

test('a change that meets a due tick neither loses the tick nor is lost', async () => {
  await create();
  vi.setSystemTime(Date.now() + HOUR);
  await Promise.all([
    change({ job: session({ title: 'New' }) }),
    change({ missed: 'skip' }),
    change({ overlap: 'allow' }),
  ]);
  expect(await read()).toMatchObject({
    job: { title: 'New' },
    missed: 'skip',
    overlap: 'allow',
    nextRunAt: at('02:00'),
  });
  expect(await jobs()).toHaveLength(1);
});

test('a deleted schedule fires no more, even if a tick is due, and its jobs stay', async () => {
  const { id } = await create({ overlap: 'allow' });
  await pass(HOUR);
  vi.setSystemTime(Date.now() + HOUR);
  await ok('DELETE', `${SCHEDULES}/${id}`);
  await pass(2 * HOUR);
  expect(await jobs()).toHaveLength(1);
  expect((await call('GET', `${SCHEDULES}/hourly`)).status).toBe(404);
});

test.each([
  ["cron = 'nonsense'", /nonsense/],
  ["time_zone = 'Mars/Olympus'", /Mars\/Olympus/],
  [`job = '{"type":"retired"}'`, /type cannot be "retired"/],
])('a schedule that is broken by %s is paused with the cause, and the rest go on', async (damage, cause) => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  await create({ name: 'broken' });
  await create();
  await env.DB.exec(`UPDATE schedules SET ${damage} WHERE name = 'broken'`);
  await pass(HOUR);
  expect(await read('broken')).toMatchObject({ paused: true, error: expect.stringMatching(cause) });
  expect((await ok('GET', SCHEDULES)).schedules).toHaveLength(2);
  expect(await Promise.all((await jobs()).map(statusOf))).toEqual(['pending']);
  expect((await call('PATCH', `${SCHEDULES}/broken`, { paused: false })).body.detail).toMatch(cause);

  const mended = await change({ ...request({ name: 'broken' }), timeZone: 'UTC', paused: false }, 'broken');
  expect(mended).toMatchObject({ error: null, nextRunAt: at('02:00') });
});

test('as many schedules as a plane takes all fire on one tick, and one more is refused', async () => {
  await create();
  await env.DB.prepare(`
    WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < 197)
    INSERT INTO schedules (id, name, cron, time_zone, overlap, missed, next_at, created_at, updated_at, history, job)
    SELECT id || n, name || n, cron, time_zone, overlap, missed, next_at, 0, 0, history, job FROM schedules, copy`).run();
  const answers = await Promise.all(['a', 'b', 'c'].map((name) => call('POST', SCHEDULES, request({ name }))));
  expect(answers.filter(({ status }) => status !== 201).map(({ body }) => body.detail)).toEqual([
    expect.stringContaining('can have 200 schedules'),
  ]);
  await pass(HOUR);
  await expect.poll(async () => new Set((await jobs()).map(({ scheduleId }) => scheduleId)).size).toBe(200);
  expect((await ok('GET', `${JOBS}?limit=200`)).nextCursor).toBeNull();
});

test('of two schedules with one name, in any letter case, one is refused', async () => {
  const answers = await Promise.all(
    ['night', 'NIGHT', 'Night'].map((name) => call('POST', SCHEDULES, request({ name }))),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
  await create();
  expect((await call('PATCH', `${SCHEDULES}/hourly`, { name: 'night' })).body.code).toBe('name_taken');
  expect((await call('GET', `${SCHEDULES}/hourli`)).body.detail).toContain('Did you mean "hourly"?');
});

test.each([
  [{ cron: '0 0 31 4 *' }, 'never fires'],
  [{ timeZone: 'Berlin' }, 'timeZone must be a time zone'],
  [{ overlap: 'queue' }, 'Allowed: skip, allow, replace'],
  [{ job: session({ scheduledAt: at('09:00') }) }, 'job.scheduledAt does not go with a schedule'],
  [{ job: { type: 'session', payload: {} } }, 'job.payload.prompt is required'],
  [{ job: session({ payload: { prompt: 'x'.repeat(100_000) } }) }, 'the limit in a schedule is 100000'],
])('bad input is refused with its cause: %#', async (bad, cause) => {
  const { status, body } = await call('POST', SCHEDULES, request(bad));
  expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
});

test("a runner's token can do nothing with schedules", async () => {
  const token = await tokenFor('runner');
  expect((await call('POST', SCHEDULES, request(), { token })).status).toBe(403);
  expect((await call('GET', SCHEDULES, undefined, { token })).status).toBe(403);
});

test('a jobPatch changes only what it names, and the job that results is checked', async () => {
  await create({ job: session({ title: 'Tidy', payload: { model: 'opus' } }) });
  await Promise.all([change({ jobPatch: { payload: { prompt: 'New' } } }), change({ jobPatch: { title: null } })]);
  const job = session({ payload: { prompt: 'New', model: 'opus' } });
  expect((await read()).job).toEqual(job);
  const { body } = await call('PATCH', `${SCHEDULES}/hourly`, { jobPatch: { payload: { prompt: null } } });
  expect([body.errors[0].field, (await read()).job]).toEqual(['job.payload.prompt', job]);
});

test('a schedule that is run twice under one key makes one job', async () => {
  await create();
  const run = () => ok('POST', `${SCHEDULES}/hourly/run`, undefined, { headers: { 'idempotency-key': 'once' } });
  const ids = [...(await Promise.all([run(), run()])), await run()].map(({ id }) => id);
  expect([new Set(ids).size, (await jobs()).length, await outcomes()]).toEqual([1, 1, ['manual 1']]);
});
