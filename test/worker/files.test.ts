import { expect, test } from 'vitest';
import { CAPABILITIES } from '../../src/protocol/capabilities.ts';
import { FILE_LIMITS } from '../../src/protocol/file-rules.ts';
import {
  call,
  coordinator,
  evictCoordinator,
  HOUR,
  inMs,
  JOBS,
  ok,
  pass,
  runSql,
  session,
  show,
  submit,
  tokenFor,
  useEmptyPlane,
  why,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const DAY = 24 * HOUR;

async function upload(name, content = name, path = '/api/uploads', options = {}) {
  const { id, bytes } = await ok('POST', path, { data: btoa(content) }, options);
  return { name, bytes, parts: [id] };
}
const handIn = ({ id }, name, options) => upload(name, name, `${JOBS}/${id}/parts`, options);
const read = ({ id }, { parts }, options) => call('GET', `${JOBS}/${id}/parts/${parts[0]}`, undefined, options);
const stored = async () => (await runSql(['SELECT data FROM file_parts']))[0].map(({ data }) => atob(data)).sort();
const refusalOf = async (payload) => (await call('POST', JOBS, session({ payload }))).body.detail;

test('an upload that is sent twice is stored once, and is read through its job as JSON', async () => {
  const file = await upload('page.html', '<script>1</script>');
  expect(await upload('page.html', '<script>1</script>')).toEqual(file);
  const { body, headers } = await read(await submit({ payload: { attachments: [file] } }), file);
  expect([atob(body.data), headers.get('content-type')]).toEqual(['<script>1</script>', 'application/json']);
  expect(await stored()).toHaveLength(1);
  expect((await read(await submit(), file)).status).toBe(404);
});

test('a part is base64 within its limit, and may be broken into lines', async () => {
  const send = async (data) => (await call('POST', '/api/uploads', { data })).body;
  expect(await send('QUJD\r\nRA==\n')).toMatchObject({ bytes: 4 });
  expect(await send(btoa('x'.repeat(FILE_LIMITS.partBytes)))).toMatchObject({ bytes: FILE_LIMITS.partBytes });
  expect((await send(btoa('x'.repeat(FILE_LIMITS.partBytes + 1)))).detail).toContain('several parts');
  for (const data of ['', 'QUJ', 'QU=D', 'é123']) expect((await send(data)).detail).toContain('base64');
});

test('no job and no schedule is made with half an attachment', async () => {
  const file = await upload('a.log');
  const half = { ...file, parts: [...file.parts, 'f'.repeat(64)] };
  expect(await refusalOf({ attachments: [half] })).toContain('"a.log" is not on the plane');
  expect(await refusalOf({ attachments: [{ ...file, bytes: 1 }] })).toContain('says 1 bytes, and its parts have 5');
  const schedule = { name: 'daily', cron: '@daily', job: session({ payload: { attachments: [half] } }) };
  expect((await call('POST', '/api/schedules', schedule)).status).toBe(400);
  await ok('POST', '/api/schedules', { ...schedule, job: session() });
  for (const change of [{ job: schedule.job }, { jobPatch: { payload: { attachments: [half] } } }])
    expect((await call('PATCH', '/api/schedules/daily', change)).status).toBe(400);
  expect((await ok('GET', JOBS)).jobs).toEqual([]);
});

test('names and patterns that could leave their folder are refused, and so is too much', async () => {
  const file = await upload('a');
  for (const name of ['..', '../a', '/etc/a', 'a/b', 'a\\b', '', 'a\n', 'a\u202e', '.GIT', 'é'.repeat(128)])
    expect(await refusalOf({ attachments: [{ ...file, name }] }), name).toContain('payload.attachments');
  expect(await refusalOf({ attachments: [file, { ...file, name: 'A' }] })).toContain('one name on some disks');
  expect(await refusalOf({ attachments: [{ ...file, bytes: FILE_LIMITS.bytes + 1 }] })).toContain('10.1 MB');
  for (const pattern of ['../a', 'a/../../b', '/etc/*', '~/a', '', 'a\0'])
    expect(await refusalOf({ artifacts: [pattern] }), pattern).toContain("inside the job's folder");
});

test('a job with files waits for a runner that knows them', async () => {
  const older = await ScriptedRunner.started('older', { capabilities: ['session'] });
  for (const payload of [{ artifacts: ['a'] }, { attachments: [await upload('a')] }])
    expect((await why(await submit({ payload }))).code).toBe('no_capability');
  expect(await older.poll()).toEqual([]);
  expect((await ScriptedRunner.started('newer', { capabilities: CAPABILITIES })).held.size).toBeGreaterThan(0);
});

test("a runner's token reaches only the files of its own jobs, whatever it claims", async () => {
  const as = { token: await tokenFor('runner', 'a') };
  const secret = await upload('secret');
  const claimable = await submit({ payload: { attachments: [secret], artifacts: ['*'] } });
  expect((await read(claimable, secret, as)).status).toBe(403);
  await ScriptedRunner.started('b');
  expect((await read(claimable, secret, as)).status).toBe(403);
  expect((await call('POST', `${JOBS}/${claimable.id}/parts`, { data: 'AAAA' }, as)).status).toBe(403);

  const own = await submit({ runner: 'a', payload: { artifacts: ['*'] } });
  const runner = await ScriptedRunner.started('a', {}, as);
  const report = await handIn(own, 'report', as);
  await runner.finish(own, { work: { artifacts: [report, secret] } });
  expect([(await read(own, report, as)).status, (await read(own, secret, as)).status]).toEqual([200, 404]);
  expect((await call('POST', `${JOBS}/${own.id}/parts`, { data: 'AAAA' }, as)).status).toBe(409);
});

test('a cancelled job still takes its artifacts, and keeps only the latest', async () => {
  const job = await submit({ payload: { artifacts: ['*'] } });
  const runner = await ScriptedRunner.started();
  const draft = await handIn(job, 'draft');
  await ok('DELETE', `${JOBS}/${job.id}`);
  const artifacts = [await handIn(job, 'final')];
  await runner.report(job, { work: { artifacts }, outcome: { result: 'handed_back' } });
  expect(await show(job)).toMatchObject({ status: 'cancelled', artifacts });
  expect((await read(job, draft)).status).toBe(404);
});

test('an upload that nothing took is cleared away, also after a restart', async () => {
  const [waiting, scheduled] = [await upload('waiting'), await upload('scheduled'), await upload('loose')];
  await submit({ scheduledAt: inMs(90 * DAY), payload: { attachments: [waiting] } });
  const job = session({ payload: { attachments: [scheduled] } });
  await ok('POST', '/api/schedules', { name: 'yearly', cron: '0 3 1 6 *', job });
  await evictCoordinator();
  await coordinator().tick();
  await pass(DAY - HOUR);
  await upload('fresh');
  await pass(2 * HOUR);
  expect(await stored()).toEqual(['fresh', 'scheduled', 'waiting']);
  const made = await ok('POST', '/api/schedules/yearly/run');
  await ok('DELETE', '/api/schedules/yearly');
  await pass(DAY);
  expect(await stored()).toEqual(['scheduled', 'waiting']);
  expect((await read(made, scheduled)).status).toBe(200);
});

test('files expire with the log of the last job that has them, and then a retry is refused', async () => {
  await ok('PATCH', '/api/settings', { logDays: 2 });
  const file = await upload('app.log');
  const job = await submit({ payload: { attachments: [file] } });
  await ok('DELETE', `${JOBS}/${job.id}`);
  const retry = await ok('POST', `${JOBS}/${job.id}/retry`);
  await pass(4 * DAY);
  expect((await read(job, file)).body.detail).toContain('"app.log" of job');
  expect((await read(retry, file)).status).toBe(200);
  await ok('DELETE', `${JOBS}/${retry.id}`);
  await pass(5 * DAY);
  expect(await stored()).toEqual([]);
  expect((await call('POST', `${JOBS}/${job.id}/retry`)).body.detail).toContain('it has expired');
  expect((await call('POST', `${JOBS}/${job.id}/resume`)).status).toBe(201);
});

test('a follow-up adds attachments, which replace those of the same name and push the oldest out', async () => {
  const [log, shot, next] = [await upload('a.log'), await upload('shot.png'), await upload('Shot.png', 'newer')];
  const job = await submit({ payload: { attachments: [log, shot] } });
  await ok('DELETE', `${JOBS}/${job.id}`);
  const resume = (attachments) => call('POST', `${JOBS}/${job.id}/resume`, { attachments });
  expect((await resume([next])).body.payload.attachments).toEqual([log, next]);
  const many = Array.from({ length: FILE_LIMITS.files - 1 }, (_, n) => ({ ...next, name: `${n}` }));
  expect((await resume(many)).body.payload.attachments).toEqual([shot, ...many]);
  expect((await resume([{ ...next, parts: ['f'.repeat(64)] }])).status).toBe(400);
});
