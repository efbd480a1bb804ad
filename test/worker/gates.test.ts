import { expect, test } from 'vitest';
import { nextDayAt } from '../../src/worker/usage/days.ts';
import {
  claim,
  evictCoordinator,
  HOUR,
  JOBS,
  ok,
  pass,
  runnerNamed,
  runSql,
  show,
  statusOf,
  submit,
  useEmptyPlane,
  why,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const withRoots = {
  slots: 9,
  roots: [
    { name: 'app', path: '/srv/app', alias: '/app' },
    { name: 'site', path: '/srv/site' },
  ],
};
const at = (cwd, more) => submit({ payload: { cwd, ...more } });
const settings = (changes) => ok('PATCH', '/api/settings', changes);
const spending = (costUsd, result = 'done') => ({
  outcome: { result, usage: { inputTokens: 100, outputTokens: 20, cachedTokens: 0, costUsd } },
});

test('agents that write in one folder take turns, however the folder is named', async () => {
  const first = await at('/srv/app');
  const waiting = [await submit(), await at('/app/src'), await at('docs', { project: 'app' })];
  const free = [
    await at('/srv/site'),
    await at('/srv/app', { worktree: true }),
    await at('/srv/app', { exclusive: false }),
    await at('/srv/app', { permissions: 'read' }),
    await at('/srv/app', { backend: 'shell' }),
  ];
  const runner = new ScriptedRunner('laptop', withRoots);
  expect(await runner.poll()).toEqual([first, ...free].map(({ id }) => id));
  for (const job of waiting) expect(await why(job)).toMatchObject({ code: 'folder_busy' });
  expect((await runner.finish(first)).start).toMatchObject([{ jobId: waiting[0].id }]);
  expect((await runner.finish(waiting[0])).start).toMatchObject([{ jobId: waiting[1].id }, { jobId: waiting[2].id }]);
});

test('a rate-limited job keeps its turn in the folder, until it is cancelled', async () => {
  const [first, next] = [await at('/srv/app'), await at('/srv/app', { backend: 'codex' })];
  const runner = await ScriptedRunner.started('laptop', withRoots);
  await runner.failWith(first, 'rate_limit', { resetAt: Date.now() + HOUR });
  await evictCoordinator();
  expect(await runner.poll()).toEqual([]);
  await pass(HOUR);
  expect(await runner.poll()).toEqual([first.id]);
  await runner.failWith(first, 'rate_limit', { resetAt: Date.now() + HOUR });
  await ok('DELETE', `/jobs/${first.id}`);
  expect(await runner.poll()).toEqual([next.id]);
});

test('a job that a bad key turned away keeps neither its folder nor its runner', async () => {
  const [failing, putBack, other] = [
    await at('/srv/site'),
    await at('/srv/app'),
    await at('/srv/app', { backend: 'codex' }),
  ];
  const runner = await ScriptedRunner.started('laptop', withRoots);
  await runner.failWith(failing, 'auth');
  expect((await runner.failWith(putBack, 'auth')).start).toMatchObject([{ jobId: other.id }]);
  expect(await new ScriptedRunner('desk', withRoots).poll()).toEqual([putBack.id]);
});

test('verify and setup need a runner that allows the shell', async () => {
  const jobs = [
    await submit({ payload: { verify: 'npm test' } }),
    await submit({ payload: { worktree: { setup: 'npm ci' } } }),
  ];
  expect(await new ScriptedRunner('careful', { backends: ['claude'] }).poll()).toEqual([]);
  for (const job of jobs)
    expect(await why(job)).toMatchObject({ code: 'no_shell', fix: expect.stringContaining('BIFROST_SHELL=1') });
  expect(await new ScriptedRunner().poll()).toHaveLength(2);
});

test('a paused queue starts nothing, by push or by claim, until it is resumed', async () => {
  const runner = new ScriptedRunner();
  await runner.connect();
  await settings({ paused: true });
  const job = await submit();
  expect([await why(job), await claim(job)]).toMatchObject([{ code: 'paused' }, { code: 'not_eligible' }]);
  await settings({ paused: false });
  await expect.poll(() => runner.held.has(job.id)).toBe(true);
});

test('a draining runner finishes what it has started, and gets nothing new', async () => {
  const started = await submit();
  const runner = await ScriptedRunner.started();
  await ok('POST', '/api/runners/laptop/drain');
  const fresh = await submit();
  expect((await runner.report(started, { outcome: { result: 'handed_back' } })).start).toMatchObject([
    { jobId: started.id },
  ]);
  expect(await why(fresh)).toMatchObject({ code: 'draining' });
  await ok('DELETE', '/api/runners/laptop/drain');
  expect(await runner.poll()).toEqual([fresh.id]);
});

test('usage is counted by day, backend and model, and an unknown cost stays unknown', async () => {
  await settings({ timeZone: 'america/new_york' });
  const [claude, gemini] = [await submit(), await submit({ payload: { backend: 'gemini', model: 'flash' } })];
  const runner = await ScriptedRunner.started();
  await runner.report(claude, spending(0.25, 'handed_back'));
  await runner.report(claude, spending(0.25, 'handed_back'));
  await runner.report(gemini, spending(null));
  await pass(5 * HOUR);
  await runner.report(claude, spending(1));
  expect(await ok('GET', '/api/usage')).toMatchObject({
    timeZone: 'America/New_York',
    today: '2099-01-01',
    usage: [
      {
        day: '2098-12-31',
        backend: 'claude',
        model: 'opus',
        leases: 2,
        inputTokens: 200,
        outputTokens: 40,
        costUsd: 0.5,
      },
      { day: '2098-12-31', backend: 'gemini', model: 'flash', costUsd: null, unpriced: 1 },
      { day: '2099-01-01', backend: 'claude', costUsd: 1 },
    ],
  });
  expect((await ok('GET', '/api/usage?days=1')).usage).toHaveLength(1);
});

test("once the day's cap is spent agent jobs wait for the next day, and shell jobs go on", async () => {
  await settings({ dayBudget: { costUsd: 1 } });
  const [first, next, shell] = [await submit(), await submit(), await submit({ payload: { backend: 'shell' } })];
  const runner = await ScriptedRunner.started('laptop', { slots: 1 });
  expect((await runner.report(first, spending(1))).start).toMatchObject([{ jobId: shell.id }]);
  await runner.finish(shell);
  expect(await why(next)).toMatchObject({ code: 'budget', summary: expect.stringContaining('$1 of the $1 allowed') });
  expect(await claim(next)).toMatchObject({ code: 'not_eligible', detail: expect.stringContaining('$1 allowed') });
  await pass(24 * HOUR - 1000);
  await runner.connect();
  expect(await statusOf(next)).toBe('pending');
  await pass(1000);
  expect(await statusOf(next)).toBe('running');
});

test('a job gets the stricter of its cap and the plane’s, and is not resumed past it', async () => {
  await settings({ jobBudget: { costUsd: 5, tokens: 200 } });
  const job = await submit({ payload: { budget: { costUsd: '$2', tokens: '9k' } } });
  const runner = await ScriptedRunner.started();
  expect((await runner.report(job, spending(0.1, 'crashed'))).start).toMatchObject([
    { budget: { costUsd: 2, tokens: 200 }, spent: { inputTokens: 100 } },
  ]);
  await runner.report(job, spending(0.1, 'handed_back'));
  expect(await show(job)).toMatchObject({
    status: 'failed',
    errorKind: 'budget',
    error: expect.stringContaining('240 tokens of the 200 allowed'),
  });
});

test("a lease of unknown cost does not make a job's cap forget the others", async () => {
  const job = await submit({ payload: { budget: { costUsd: 2 } } });
  const runner = await ScriptedRunner.started();
  await runner.report(job, spending(1.5, 'handed_back'));
  expect((await runner.report(job, spending(null, 'handed_back'))).start).toMatchObject([{ spent: { costUsd: 1.5 } }]);
  await runner.report(job, spending(0.5, 'handed_back'));
  expect(await show(job)).toMatchObject({
    errorKind: 'budget',
    error: expect.stringContaining('$2 of the $2 allowed'),
    usage: { costUsd: 2, unpriced: 1 },
  });
});

test('a quota that comes with a fallback holds the backend that reported it', async () => {
  await settings({ reservePercent: 20 });
  const job = await submit({ payload: { backend: 'claude', fallback: [{ backend: 'gemini' }] } });
  const runner = await ScriptedRunner.started();
  await ok('PATCH', `${JOBS}/${job.id}`, { status: 'pending' });
  await runSql(['UPDATE jobs SET backend = ?', 'gemini']);
  await evictCoordinator();
  await runner.exchange({ reports: [{ jobId: job.id, lease: 1, quota: { used: 0.9, resetAt: Date.now() + HOUR } }] });
  expect((await runnerNamed('laptop')).holds).toMatchObject([{ backend: 'claude', kind: 'reserve' }]);
});

test("a reserve leaves the account's owner a share of the quota until its reset", async () => {
  await settings({ reservePercent: 20 });
  const first = await submit();
  const runner = await ScriptedRunner.started('laptop', { slots: 3 });
  const resetAt = Date.now() + HOUR;
  await runner.report(first, { quota: { used: 0.79, resetAt } });
  const second = await submit();
  expect(await runner.poll()).toEqual([second.id]);
  await runner.finish(first, { quota: { used: 0.8, resetAt } });
  const third = await submit();
  expect([await runner.poll(), await why(third)]).toMatchObject([[], { code: 'reserve' }]);
  await pass(HOUR);
  expect(await runner.poll()).toEqual([third.id]);
  await runner.finish(third, { quota: { used: 0.9, resetAt: resetAt + HOUR } });
  const fourth = await ok('POST', `${JOBS}/${third.id}/retry`);
  await settings({ reservePercent: null });
  expect(await runner.poll()).toEqual([fourth.id]);
});

test.each([
  ['2026-03-08T05:00:00Z', 'America/New_York', '2026-03-09T04:00:00.000Z'],
  ['2026-11-01T04:00:00Z', 'America/New_York', '2026-11-02T05:00:00.000Z'],
  ['2026-09-05T12:00:00Z', 'America/Santiago', '2026-09-06T04:00:00.000Z'],
])('the day after %s in %s begins at %s', (now, zone, expected) => {
  expect(new Date(nextDayAt(Date.parse(now), zone)).toISOString()).toBe(expected);
});
