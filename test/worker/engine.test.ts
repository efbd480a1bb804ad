import { env } from 'cloudflare:workers';
import { beforeEach, expect, type MockInstance, test, vi } from 'vitest';
import { Switchboard } from '../../src/worker/engine/switchboard.ts';
import {
  call,
  evictCoordinator,
  JOBS,
  MINUTE,
  ok,
  pass,
  runSql,
  SECOND,
  session,
  statusOf,
  submit,
  useEmptyPlane,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

let logged: MockInstance;
beforeEach(() => {
  logged = vi.spyOn(console, 'error').mockImplementation(() => {});
});

const faults = async () => (await ok('GET', '/health')).faults?.map(({ duty }) => duty);
const everyMinute = () => ok('POST', '/api/schedules', { name: 'often', cron: '* * * * *', job: session() });
const scheduledJobs = async () => (await ok('GET', JOBS)).jobs.filter(({ scheduleId }) => scheduleId);

test('a duty that throws fails alone and by name, and goes on once it can', async () => {
  await everyMinute();
  await runSql(['ALTER TABLE schedules RENAME COLUMN history TO hidden']);
  await pass(2 * MINUTE);
  expect(await faults()).toEqual(['create the jobs of schedules']);
  expect(logged).toHaveBeenCalledWith(expect.stringMatching(/Failed to create the jobs of schedules: .+/));

  await evictCoordinator();
  vi.setSystemTime(Date.now() + 10 * MINUTE);
  const job = await submit();
  await (await ScriptedRunner.started()).finish(job);
  expect(await statusOf(job)).toBe('done');

  await runSql(['ALTER TABLE schedules RENAME COLUMN hidden TO history']);
  await pass(8 * MINUTE);
  expect(await faults()).toBeUndefined();
  expect(await scheduledJobs()).toHaveLength(1);
});

test('a duty that throws after the commit fails no command', async () => {
  const push = vi.spyOn(Switchboard.prototype, 'tellDashboards').mockImplementation(() => {
    throw new Error('No.');
  });
  expect(await statusOf(await submit())).toBe('pending');
  push.mockRestore();
  expect(logged).toHaveBeenCalledWith('[plane] Failed to tell viewers and dashboards: No.');
});

test('a duty whose rows D1 refuses keeps no command from its commit', async () => {
  await everyMinute();
  await runSql([
    "CREATE TRIGGER refuse BEFORE INSERT ON jobs WHEN NEW.schedule_id NOTNULL BEGIN SELECT RAISE(ABORT, 'no'); END",
  ]);
  await pass(MINUTE + 5 * SECOND);
  expect(await faults()).toEqual(['create the jobs of schedules']);
  vi.setSystemTime(Date.now() + 10 * MINUTE);
  expect(await statusOf(await submit())).toBe('pending');
});

test('what follows from an ending is caught up on after a fault', async () => {
  const first = await submit();
  const second = await submit({ after: first.id });
  const runner = await ScriptedRunner.started();
  await runSql(['ALTER TABLE dependencies RENAME TO hidden']);
  await runner.finish(first);
  expect([await statusOf(first), await statusOf(second)]).toEqual(['done', 'scheduled']);
  expect(await faults()).toEqual(['move on the jobs that come after others']);

  await runSql(['ALTER TABLE hidden RENAME TO dependencies']);
  await pass(5 * SECOND);
  expect(await runner.poll()).toEqual([second.id]);
  expect(await faults()).toBeUndefined();
});

test('a coordinator that another instance has overtaken writes nothing from its old memory', async () => {
  const runner = await ScriptedRunner.started();
  await runSql(["UPDATE coordinator SET holder = 'a newer instance'"], ['UPDATE runners SET draining = 1']);
  expect((await runner.attempt()).body.code).toBe('unavailable');
  await runner.exchange();
  expect(await env.DB.prepare('SELECT draining FROM runners').first('draining')).toBe(1);
});

test('a body that is not UTF-8 is refused, naming the encoding', async () => {
  const latin1 = Uint8Array.from(JSON.stringify(session({ title: 'Café' })), (letter) => letter.charCodeAt(0));
  const { status, body } = await call('POST', JOBS, new Response(latin1).body);
  expect([status, body.detail]).toEqual([400, expect.stringContaining('not UTF-8')]);
});
