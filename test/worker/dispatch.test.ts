import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  evictCoordinator,
  HOUR,
  heartbeat,
  inMs,
  JOBS,
  MINUTE,
  ok,
  pass,
  patch,
  session,
  show,
  statusOf,
  submit,
  useEmptyPlane,
  why,
  wipe,
} from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

test('a job is pushed to a connected runner, with no poll', async () => {
  const runner = new ScriptedRunner();
  await runner.connect();
  const job = await submit();
  await expect
    .poll(() => runner.held.get(job.id))
    .toMatchObject({ lease: 1, attempt: 1, backend: 'claude', model: 'opus', payload: job.payload });
  expect(await show(job)).toMatchObject({ status: 'running', runnerName: 'laptop' });
});

test.each([
  ['DELETE', (job) => ok('DELETE', `/jobs/${job.id}`)],
  ['PATCH to failed', (job) => patch(job, { status: 'failed' })],
])('%s pushes a stop, and repeats it until the runner has reported', async (_, end) => {
  const runner = new ScriptedRunner();
  const job = await submit();
  await runner.connect();
  await end(job);
  const stop = [{ jobId: job.id, lease: 1 }];
  await expect.poll(() => runner.pushes).toMatchObject([{ stop }]);
  expect(await runner.exchange()).toMatchObject({ stop });
  expect(await runner.finish(job)).toMatchObject({ stop: [], acks: [{ closed: true }] });
  expect(await statusOf(job)).not.toBe('done');
});

test('an assignment whose reply was lost is given again under the same lease', async () => {
  const job = await submit();
  const runner = new ScriptedRunner();
  await runner.attempt();
  expect((await runner.exchange()).start).toMatchObject([{ jobId: job.id, lease: 1 }]);
  expect(await runner.poll()).toEqual([]);
});

test('jobs go to the runner with the most room, and never past its slots', async () => {
  const [small, large] = [new ScriptedRunner('small', { slots: 1 }), new ScriptedRunner('large', { slots: 3 })];
  await Promise.all([small.connect(), large.connect()]);
  expect((await show(await submit())).runnerName).toBe('large');
  const { jobs } = await ok('POST', JOBS, Array(4).fill(session()));
  await expect.poll(() => [small.held.size, large.held.size]).toEqual([1, 3]);
  expect(await why(jobs[3])).toMatchObject({ code: 'runner_busy' });
});

test('jobs start by priority and then by age, across any number of queues and restarts', async () => {
  const spec = fc.record({ priority: fc.integer({ min: -1, max: 2 }), folder: fc.nat(5), isForAnother: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(
      fc.array(spec, { minLength: 5, maxLength: 25 }),
      fc.integer({ min: 1, max: 3 }),
      fc.boolean(),
      async (specs, slots, evicts) => {
        await wipe();
        const requests = specs.map(({ priority, folder, isForAnother }) =>
          session({
            priority,
            runner: isForAnother ? 'away' : undefined,
            payload: { cwd: `/work/${folder}`, exclusive: false },
          }),
        );
        const { jobs } = await ok('POST', JOBS, requests);
        const expected = jobs.filter((job) => !job.runner).sort((a, b) => b.priority - a.priority);
        const runner = new ScriptedRunner('here', { slots });
        await runner.poll();
        for (const [place, job] of expected.entries()) {
          await expect
            .poll(async () => {
              await runner.poll();
              return [...runner.held.keys()].sort();
            })
            .toEqual(
              expected
                .slice(place, place + slots)
                .map(({ id }) => id)
                .sort(),
            );
          if (evicts) await evictCoordinator();
          await runner.finish(job);
        }
      },
    ),
    { seed: 3, numRuns: 15 },
  );
});

test('of many jobs scheduled for one time, the highest priority starts first', async () => {
  const requests = Array.from({ length: 120 }, (_, priority) => session({ priority, scheduledAt: inMs(MINUTE) }));
  const { jobs } = await ok('POST', JOBS, requests);
  const runner = new ScriptedRunner('laptop', { slots: 1 });
  await runner.connect();
  await pass(MINUTE);
  await expect.poll(() => [...runner.held.keys()]).toEqual([jobs[119].id]);
});

test('a job goes to a runner that grants its permissions, or else runs with less', async () => {
  const laptop = await ScriptedRunner.started();
  const first = await submit({ payload: { permissions: 'full' } });
  expect(await laptop.poll()).toEqual([first.id]);
  const sandbox = await ScriptedRunner.started('sandbox', { permissions: 'full' });
  const second = await submit({ payload: { permissions: 'full' } });
  expect([await laptop.poll(), await sandbox.poll()]).toEqual([[], [second.id]]);
});

test('a job whose backend no known runner has fails at once as spawn, naming the variable', async () => {
  const { jobs: early } = await ok('POST', JOBS, Array(120).fill(session({ payload: { backend: 'codex' } })));
  expect(await why(early[0])).toMatchObject({ code: 'no_runner' });
  await ScriptedRunner.started('laptop', {
    backends: ['claude'],
    missing: { gemini: 'Not found at /opt/gemini (GEMINI_PATH).' },
  });
  await expect
    .poll(() => show(early[119]))
    .toMatchObject({ errorKind: 'spawn', error: expect.stringContaining('CODEX_PATH') });
  for (const [backend, fix] of [
    ['gemini', '/opt/gemini (GEMINI_PATH)'],
    ['shell', 'BIFROST_SHELL=1'],
  ]) {
    expect(await show(await submit({ payload: { backend } }))).toMatchObject({
      status: 'failed',
      errorKind: 'spawn',
      error: expect.stringContaining(fix),
    });
  }
});

test('a job waits for an offline runner that has its backend', async () => {
  const away = await ScriptedRunner.started('away', { backends: ['codex'] });
  await pass(24 * HOUR);
  await ScriptedRunner.started('here', { backends: ['claude'] });
  const job = await submit({ payload: { backend: 'codex' } });
  expect(await why(job)).toMatchObject({
    code: 'runner_offline',
    runner: 'away',
    summary: expect.stringContaining('last heartbeat 1d ago'),
  });
  expect(await away.poll()).toEqual([job.id]);
});

test.each([
  ['no_root', { payload: { cwd: '/srv/app/../my notes' } }, "bifrost root add '/srv/app/../my notes'"],
  ['no_project', { payload: { project: 'site' } }, 'bifrost root add site=PATH'],
  ['no_labels', { labels: ['gpu', 'mac'] }, 'BIFROST_LABELS=gpu,mac'],
  ['no_runner', { runner: 'desk' }, 'BIFROST_RUNNER_NAME=desk'],
  ['no_capability', { type: 'autopilot' }, 'Upgrade Bifrost'],
])('a job that no runner matches says %s, with the fix', async (code, asks, fix) => {
  const profile = {
    roots: [{ name: 'app', path: '/srv/app', alias: '/app' }],
    labels: ['gpu'],
    capabilities: ['session'],
  };
  const runner = await ScriptedRunner.started('laptop', profile);
  const [unmatched, matched] = [await submit(asks), await submit({ labels: ['gpu'], payload: { cwd: '/app/src' } })];
  expect(await runner.poll()).toEqual([matched.id]);
  expect(await why(unmatched)).toMatchObject({ code, fix: expect.stringContaining(fix) });
});

test('a runner that is unavailable gets nothing, and its reason is told', async () => {
  const runner = await ScriptedRunner.started('laptop', { unavailable: 'The disk is full. Free some space.' });
  const job = await submit();
  expect(await runner.poll()).toEqual([]);
  expect(await why(job)).toMatchObject({ code: 'runner_unavailable', fix: 'The disk is full. Free some space.' });
  runner.profile.unavailable = undefined;
  expect(await runner.poll()).toEqual([job.id]);
});

test('a newer runner may send fields and values that this plane does not know', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started('laptop', { gpuHours: 3 });
  const chunks = [{ seq: 1, type: 'hologram', text: 'hi' }];
  await runner.exchange({
    version: 9,
    mood: 'fine',
    reports: [{ jobId: job.id, lease: 1, chunks, outcome: { result: 'failed', errorKind: 'novel', error: 'x' } }],
  });
  expect(await show(job)).toMatchObject({ status: 'failed', errorKind: 'agent' });
});

test('a script that declares nothing draws no job away from a runner that can take it', async () => {
  await heartbeat();
  const runner = await ScriptedRunner.started('laptop', { backends: ['gemini'] });
  const job = await submit({ payload: { permissions: 'full' } });
  expect((await runner.exchange()).start).toMatchObject([{ jobId: job.id, backend: 'gemini' }]);
});

test('a queue that outgrows the memory kept for it loses no job and keeps its order', async () => {
  const payload = { prompt: 'x'.repeat(1_000_000) };
  const jobs = [];
  for (let priority = 0; priority < 18; priority++) jobs.unshift(await submit({ priority, payload }));
  const runner = await ScriptedRunner.started('laptop', { slots: 1 });
  for (const job of jobs) {
    expect([...runner.held.keys()]).toEqual([job.id]);
    await runner.finish(job);
  }
});
