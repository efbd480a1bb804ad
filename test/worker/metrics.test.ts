import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/worker/db/database.ts';
import { jobFigures } from '../../src/worker/reports/metrics-store.ts';
import { call, HOUR, JOBS, MINUTE, ok, pass, patch, session, submit, tokenFor, useEmptyPlane } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const scrape = async () => (await ok('GET', '/metrics')).trimEnd().split('\n');

test('metrics count the queue, the runners, what ended and what it cost', async () => {
  const runner = await ScriptedRunner.started('laptop', { slots: 3 });
  const [done, failed] = [await submit(), await submit(), await submit(), await submit({ labels: ['gpu'] })];
  await runner.poll();
  const usage = { inputTokens: 70, outputTokens: 5, cachedTokens: 0, costUsd: 0.25 };
  await runner.report(done, { outcome: { result: 'done', usage } });
  await runner.failWith(failed, 'auth');
  await pass(MINUTE);

  const lines = await scrape();
  expect(lines).toEqual(
    expect.arrayContaining([
      'bifrost_jobs_submitted_total 4',
      'bifrost_jobs{status="pending"} 1',
      'bifrost_jobs{status="running"} 1',
      'bifrost_jobs{status="scheduled"} 0',
      'bifrost_longest_pending_seconds 60',
      'bifrost_jobs_ended_last_hour{status="done"} 1',
      'bifrost_failures_last_hour{kind="auth"} 1',
      'bifrost_runner_online{runner="laptop"} 1',
      'bifrost_runner_slots{runner="laptop"} 3',
      'bifrost_runner_hold{runner="laptop",backend="claude",model="",kind="auth"} 1',
      'bifrost_cost_usd_today{backend="claude",model="opus"} 0.25',
    ]),
  );
  for (const line of lines) expect(line).toMatch(/^(# (HELP \w+ .+|TYPE \w+ (gauge|counter))|\w+(\{.+\})? [\d.]+)$/);

  await pass(HOUR);
  expect(await scrape()).toContain('bifrost_jobs_ended_last_hour{status="done"} 0');
});

test("they need a token, and not a runner's", async () => {
  const statusWith = async (token) => (await call('GET', '/metrics', undefined, { token })).status;
  const tokens = [null, await tokenFor('runner'), await tokenFor('client')];
  expect(await Promise.all(tokens.map(statusWith))).toEqual([401, 403, 200]);
});

test('a long history costs them nothing', async () => {
  async function rowsRead() {
    let rows = 0;
    const batch = async (statements) => {
      const results = await env.DB.batch(statements);
      for (const { meta } of results) rows += meta.rows_read;
      return results;
    };
    await jobFigures(openDatabase({ prepare: (sql) => env.DB.prepare(sql), batch }), Date.now() - HOUR);
    return rows;
  }
  const { jobs } = await ok('POST', JOBS, Array(40).fill(session()));
  expect(await rowsRead()).toBeGreaterThanOrEqual(40);
  await Promise.all(jobs.map((job) => patch(job, { status: 'cancelled' })));
  await pass(2 * HOUR);
  expect(await rowsRead()).toBeLessThan(10);
});
