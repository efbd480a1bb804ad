import { runInDurableObject } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { expect, test, vi } from 'vitest';
import { alarmTime, call, coordinator, inMs, JOBS, MINUTE, ok, session, submit, useEmptyPlane } from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();

const failWritesWith = (words) =>
  env.DB.exec(
    `CREATE TRIGGER fault BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, '${words.replaceAll("'", "''")}'); END`,
  );

test.each([
  ["Your account has exceeded D1's free tier daily row write limit.", 503, 'quota_spent', '00:00 UTC'],
  ["Your account has exceeded D1's free tier daily row read limit.", 503, 'quota_spent', 'Workers Paid'],
  ['Exceeded allowed duration in Durable Objects free tier.', 503, 'quota_spent', '00:00 UTC'],
  ['Exceeded maximum DB size.', 507, 'database_full', 'logDays'],
  ["Your account has exceeded D1's maximum account storage limit", 507, 'database_full', 'Delete one'],
  ['database or disk is full: SQLITE_FULL', 507, 'database_full', 'BIFROST_HOME'],
])('"%s" is named with what to do, to clients and runners, and nothing is lost', async (words, status, code, fix) => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  await failWritesWith(words);
  const report = { reports: [{ jobId: job.id, lease: 1, chunks: [text(1)], outcome: { result: 'done' } }] };
  for (const { body } of [await call('POST', JOBS, session()), await runner.attempt(report)]) {
    expect(body).toMatchObject({ status, code, detail: expect.stringContaining(fix) });
  }
  expect((await call('GET', '/api/export')).status).toBe(200);

  await env.DB.exec('DROP TRIGGER fault');
  await runner.exchange(report);
  expect((await ok('GET', JOBS)).jobs).toMatchObject([{ status: 'done', output: 'line 1\n' }]);
});

test('an alarm that cannot be set fails no request, and the next turn sets it', async () => {
  await submit();
  await runInDurableObject(coordinator(), (_, { storage }) => {
    vi.spyOn(storage, 'setAlarm')
      .mockRejectedValueOnce(new Error('No storage'))
      .mockRejectedValueOnce(new Error('No storage'));
  });
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  await submit({ scheduledAt: inMs(MINUTE) });
  await submit();
  expect(logged).toHaveBeenCalledTimes(2);
  await submit();
  expect(await alarmTime()).toBe(Date.now() + MINUTE);
});
