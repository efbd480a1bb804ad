import { expect, test } from 'vitest';
import { call, evictCoordinator, HOUR, ok, runnerNamed, submit, useEmptyPlane } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const change = (body) => ok('PATCH', '/api/settings', body);

test('a part of a setting changes by itself, and a whole one replaces its parts', async () => {
  await Promise.all([change({ 'dayBudget.costUsd': '$25' }), change({ 'dayBudget.tokens': '9k' })]);
  await evictCoordinator();
  expect(await ok('GET', '/api/settings')).toEqual({ dayBudget: { costUsd: 25, tokens: 9000 } });
  expect(await change({ dayBudget: { tokens: 5 } })).toEqual({ dayBudget: { tokens: 5 } });
  expect(await change({ 'dayBudget.tokens': null })).toEqual({});
  const { body } = await call('PATCH', '/api/settings', { 'jobBudget.tokens': 'many' });
  expect(body.errors).toMatchObject([{ field: 'jobBudget.tokens' }]);
});

test("a reserve's hold stays until the reserve is lowered", async () => {
  await change({ reservePercent: 20 });
  const job = await submit();
  await (await ScriptedRunner.started()).finish(job, { quota: { used: 0.85, resetAt: Date.now() + HOUR } });
  const holds = [];
  for (const reservePercent of [20, 30, 10]) {
    await change({ reservePercent, jobBudget: { costUsd: reservePercent } });
    holds.push((await runnerNamed('laptop')).holds.length);
  }
  expect(holds).toEqual([1, 1, 0]);
});
