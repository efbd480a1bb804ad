import { expect, test } from 'vitest';
import { call, evictCoordinator, HOUR, ok, pass, tokenFor, useEmptyPlane } from '../plane.ts';
import { ScriptedRunner } from '../scripted-runner.ts';
import { agentJob, REQUEST, RUNS, runHost, ScriptedProcess } from './scripted-process.ts';

useEmptyPlane();

const task = (key) => ({ type: 'task', key, afterSeq: 0, job: agentJob });

test('a report that comes twice, and a key that is asked for twice, make one job', async () => {
  const run = await ScriptedProcess.loaded();
  const report = run.report([task('a'), { type: 'log', key: 'l', afterSeq: 0, message: 'hello' }]);
  await Promise.all([run.exchange(report), run.exchange(report)]);
  await run.say(task('a'));
  expect(await run.types()).toEqual(['RUN_CREATED', 'PROCESS_LOADED', 'EFFECT_REQUESTED', 'PROCESS_LOG']);
  expect((await ok('GET', '/api/remote-jobs')).jobs).toMatchObject([{ runId: run.id, payload: { cwd: '/work/app' } }]);
});

test('a process from before a restart of its runner changes nothing', async () => {
  const stale = await ScriptedProcess.loaded();
  const late = stale.report([{ type: 'completed', output: 'stale' }]);
  const fresh = new ScriptedProcess(stale.id, stale.runner, 'second start');
  await fresh.load();
  await fresh.exchange({ ...late, offset: fresh.order.taken });
  await stale.exchange(late);
  expect(await fresh.show()).toMatchObject({ state: 'running', iteration: 2 });
});

test('a runner’s token acts only for its own runs, and approves nothing', async () => {
  const [own, other] = [{ token: await tokenFor('runner', 'laptop') }, { token: await tokenFor('runner', 'attic') }];
  const run = await ScriptedProcess.loaded(await runHost('laptop', {}, own));
  await run.ask('ship');
  const intruder = new ScriptedProcess(run.id, await runHost('attic', {}, other));
  expect(await intruder.exchange(run.report([{ type: 'completed', output: 1 }]))).toBeUndefined();
  expect((await call('GET', run.path, undefined, other)).status).toBe(403);
  expect((await run.post('ship', { status: 'ok' }, own)).status).toBe(403);
  expect((await call('POST', RUNS, REQUEST, own)).status).toBe(403);
  expect(await ok('GET', run.path, undefined, own)).toMatchObject({ state: 'waiting' });
});

test('a result is pushed to the process with its job, also after the coordinator has lost its memory', async () => {
  const run = await ScriptedProcess.loaded();
  const job = await run.task('a');
  await evictCoordinator();
  await run.runner.connect();
  await run.post('a', { status: 'ok', value: 5 });
  await expect
    .poll(() => run.runner.pushes.flatMap(({ runs = [] }) => runs))
    .toMatchObject([
      { events: [{ type: 'EFFECT_RESOLVED', data: { value: 5 }, job: { id: job.id, status: 'cancelled' } }] },
    ]);
});

test('a sleep ends in the plane, and gives an unloaded run back to its runner', async () => {
  const run = await ScriptedProcess.loaded();
  await run.say({ type: 'sleep', key: 'nap', ms: HOUR });
  expect(await run.exchange(run.report([], { release: true }))).toBeUndefined();
  await evictCoordinator();
  await pass(HOUR - 1);
  expect(await run.exchange()).toBeUndefined();
  await pass(1);
  expect(await run.exchange()).toMatchObject({ lease: 2, needsProcess: true });
  expect(await run.step('nap')).toMatchObject({ status: 'completed' });
});

test('a result that crosses the unloading of its process is not lost', async () => {
  const run = await ScriptedProcess.loaded();
  await run.ask('ship');
  await run.post('ship', { status: 'ok' });
  expect(await run.exchange(run.report([], { release: true }))).toMatchObject({ lease: 2 });
});

test('a runner that lacks the entry passes the run on, and the last one fails it', async () => {
  const run = await ScriptedProcess.created(await runHost());
  const second = new ScriptedProcess(run.id, await runHost('attic'));
  await run.exchange();
  expect(await run.say({ type: 'missing', error: 'Not on laptop.' })).toBeUndefined();
  await second.exchange();
  await second.say({ type: 'missing', error: 'Not on attic.' });
  expect(await run.show()).toMatchObject({ state: 'failed', error: 'Not on attic.' });
});

test('a runner that knows no runs is given none, and a message from a newer one fails only its run', async () => {
  const older = await ScriptedRunner.started('older', { capabilities: ['session'] });
  const run = await ScriptedProcess.loaded();
  expect(await older.exchange()).not.toHaveProperty('runs');
  await run.say({ type: 'teleport', key: 'a' });
  expect((await run.show()).error).toMatch(/Upgrade the plane/);
});
