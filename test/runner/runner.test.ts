import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { problem } from '../../src/protocol/problem.ts';
import { addRoot } from '../../src/runner/workspace/roots.ts';
import { assignment, scratchFolders } from './scratch.ts';
import { machineFor, scriptedPlane } from './scripted-plane.ts';

async function connected(variables) {
  const plane = await scriptedPlane();
  const machine = machineFor(plane, variables);
  const start = async () => {
    const runner = await machine.start();
    await expect.poll(() => plane.hasSocket).toBe(true);
    return runner;
  };
  const job = (command, more) =>
    assignment({ backend: 'shell', command, cwd: machine.app }, { type: 'workflow', ...more });
  const ledger = () =>
    readFileSync(join(machine.app, 'ledger'), { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1);
  return { ...machine, plane, start, job, ledger, runner: await start() };
}

const UNTIL_RELEASED = 'until [ -e released ]; do sleep 0.05; done';

test('a shell job reports its folder, output and outcome', async () => {
  const { plane, job, app } = await connected();
  plane.push({ start: [job('echo $BIFROST_JOB_ID')] });
  await expect.poll(() => plane.outcomes('job-1')).toMatchObject([{ result: 'done', exitCode: 0 }]);
  expect(Object.assign({}, ...plane.reports('job-1'))).toMatchObject({
    folder: app,
    chunks: [{ seq: 1, type: 'text', text: 'job-1\n' }],
  });
});

test('a lease never runs twice, however late its order is repeated, even after a restart', async () => {
  const { plane, job, ledger, runner, start } = await connected();
  const order = { start: [job('echo ran >> ledger')] };
  plane.push(order);
  plane.push(order);
  await expect.poll(() => plane.outcomes('job-1')).toHaveLength(1);
  await runner.stop();
  await start();
  plane.push(order);
  await expect.poll(() => plane.outcomes('job-1')).toMatchObject([{ result: 'done' }, { result: 'handed_back' }]);
  expect(ledger()).toEqual(['ran']);
});

test('a lease whose trace a power cut took is reported as crashed, and not run again', async () => {
  const { plane, job, ledger } = await connected();
  plane.push({ start: [job('echo old >> ledger', { hasRun: true }), job('echo new >> ledger', { lease: 2 })] });
  await expect.poll(() => plane.outcomes('job-1')).toMatchObject([{ result: 'crashed' }, { result: 'done' }]);
  expect(ledger()).toEqual(['new']);
});

test('a runner never runs more jobs than its slots, whatever it is sent', async () => {
  const { plane, job, ledger } = await connected({ BIFROST_SLOTS: '1' });
  const ids = ['a', 'b', 'c'];
  plane.push({ start: ids.map((jobId) => job('echo in >> ledger; sleep 0.1; echo out >> ledger', { jobId })) });
  await expect.poll(() => ids.flatMap(plane.outcomes)).toHaveLength(3);
  expect(ledger()).toEqual(['in', 'out', 'in', 'out', 'in', 'out']);
});

test("a job's new lease waits until the processes of its old one are gone", async () => {
  const { plane, job, ledger } = await connected();
  plane.push({
    start: [job(`trap 'sleep 0.3; echo gone >> ledger; exit' TERM; echo old >> ledger; ${UNTIL_RELEASED}`)],
  });
  await expect.poll(ledger).toEqual(['old']);
  plane.push({ start: [job('echo new >> ledger', { lease: 2 })] });
  await expect.poll(() => plane.outcomes('job-1')).toMatchObject([{ result: 'handed_back' }, { result: 'done' }]);
  expect(ledger()).toEqual(['old', 'gone', 'new']);
});

test("a cancelled job's folder is free only once its processes are gone, and other folders meanwhile", async () => {
  const { plane, ledger, app } = await connected({ BIFROST_SLOTS: '3' });
  const [here, there] = ['here', 'there'].map((name) => join(app, name));
  for (const folder of [here, there]) mkdirSync(folder);
  const inFolder = (jobId, cwd, command) => assignment({ backend: 'shell', command, cwd }, { type: 'workflow', jobId });
  const lingering = `trap 'cd ..; ${UNTIL_RELEASED}; echo gone >> ledger; exit' TERM; echo old >> ../ledger; sleep 600`;
  plane.push({ start: [inFolder('old', here, lingering)] });
  await expect.poll(ledger).toEqual(['old']);
  plane.push({
    stop: [{ jobId: 'old', lease: 1, reason: 'The job is cancelled.' }],
    start: [inFolder('next', here, 'echo next >> ../ledger'), inFolder('other', there, 'touch ../released')],
  });
  await expect.poll(() => plane.outcomes('next')).toHaveLength(1);
  expect(ledger()).toEqual(['old', 'gone', 'next']);
});

test('a pushed portable job starts only once a reply confirms it', async () => {
  const { plane, job, ledger } = await connected();
  const [moved, confirmed] = ['moved', 'confirmed'].map((jobId) =>
    job(`echo ${jobId} >> ledger`, { jobId, portable: true }),
  );
  plane.orders = { start: [confirmed] };
  plane.push({ start: [moved, confirmed] });
  await expect.poll(() => plane.outcomes('confirmed')).toMatchObject([{ result: 'done' }]);
  expect(ledger()).toEqual(['confirmed']);
});

test('a portable job is stopped and handed back when its lease cannot be renewed', async () => {
  const { plane, job, ledger, log } = await connected();
  const portable = job(`echo in >> ledger; ${UNTIL_RELEASED}`, { portable: true });
  plane.orders = { start: [portable], leaseSeconds: 5 };
  plane.push({ start: [portable] });
  await expect.poll(ledger).toEqual(['in']);
  plane.problem = problem('unavailable', 'D1 is away.').document;
  await expect.poll(() => log.lines.join('\n')).toMatch(/ended here: handed back/);
  plane.problem = undefined;
  await expect.poll(() => plane.outcomes('job-1')).toMatchObject([{ error: expect.stringMatching(/could not renew/) }]);
});

test('a viewer gets what came before it as a block, and the rest live', async () => {
  const { plane, job, ledger, app } = await connected();
  plane.push({ start: [job(`echo before; echo in >> ledger; ${UNTIL_RELEASED}; echo after; sleep 600`)] });
  await expect.poll(() => plane.reports('job-1').flatMap(({ chunks }) => chunks)).toMatchObject([{ text: 'before\n' }]);
  expect(ledger()).toEqual(['in']);
  const reportsBefore = plane.reports('job-1').length;
  plane.push({ watched: ['job-1'], flush: ['job-1'] });
  await expect.poll(() => plane.reports('job-1')).toHaveLength(reportsBefore + 1);
  writeFileSync(join(app, 'released'), '');
  await expect.poll(() => plane.live).toMatchObject([{ jobId: 'job-1', chunks: [{ seq: 2, text: 'after\n' }] }]);
});

test('a further viewer makes the runner hand in what it has, and costs no report if it has nothing', async () => {
  const { plane, job, app } = await connected();
  const chunksOf = (jobId) => plane.reports(jobId).flatMap(({ chunks }) => chunks);
  const [talker, quiet] = [job(`${UNTIL_RELEASED}; echo late; sleep 600`), { ...job('sleep 600'), jobId: 'job-2' }];
  plane.orders = { watched: ['job-1', 'job-2'] };
  plane.push({ ...plane.orders, start: [talker, quiet] });
  await expect.poll(() => [...plane.reports('job-1'), ...plane.reports('job-2')]).toHaveLength(2);
  writeFileSync(join(app, 'released'), '');
  await expect.poll(() => plane.live).toHaveLength(1);
  expect(chunksOf('job-1')).toEqual([]);
  plane.push({ joined: ['job-1', 'job-2'] });
  await expect.poll(() => chunksOf('job-1'), { timeout: 10_000 }).toMatchObject([{ text: 'late\n' }]);
  expect(plane.reports('job-2')).toHaveLength(1);
});

test('a lease that cannot be recorded is handed back, and the runner is unavailable until its disk works', async () => {
  const { plane, job, ledger, home } = await connected();
  const open = join(home, 'runners', 'one', 'open');
  rmSync(open, { recursive: true });
  writeFileSync(open, '');
  const order = { start: [job('echo ran >> ledger')] };
  plane.push(order);
  await expect.poll(() => plane.outcomes('job-1')).toMatchObject([{ result: 'handed_back' }]);
  expect(plane.profile().unavailable).toMatch(/cannot write to .* Free some disk space/);
  rmSync(open);
  await expect.poll(() => plane.profile().unavailable).toBeUndefined();
  plane.push(order);
  await expect.poll(() => plane.outcomes('job-1')).toHaveLength(2);
  expect(ledger()).toEqual([]);
});

test('a job that finds the disk broken as it starts is handed back, not failed', async () => {
  const { plane, job, home } = await connected({ BIFROST_SLOTS: '1' });
  const breakDisk = `cd ${join(home, 'runners', 'one')}; rm -r open trees; touch open trees`;
  plane.push({ start: [job(`sleep 0.2; ${breakDisk}`, { jobId: 'first' }), job('true', { jobId: 'second' })] });
  await expect.poll(() => plane.outcomes('second')).toMatchObject([{ result: 'handed_back' }]);
  expect(plane.profile().unavailable).toMatch(/cannot write/);
});

test('a shell job is refused unless the owner allows it', async () => {
  const { plane, job, app } = await connected({ BIFROST_SHELL: 'no' });
  expect(plane.profile()).toMatchObject({ backends: [], missing: { shell: expect.stringMatching(/BIFROST_SHELL=1/) } });
  plane.push({ start: [job('touch ran')] });
  await expect.poll(() => plane.outcomes('job-1')).toMatchObject([{ result: 'failed', errorKind: 'permission' }]);
  expect(existsSync(join(app, 'ran'))).toBe(false);
});

test('an added root, a changed .env and a new CLI reach the plane with no restart', async () => {
  const { plane, home, app } = await connected();
  addRoot(home, `web=${scratchFolders().base}`, app);
  await expect.poll(() => plane.profile().roots.map(({ name }) => name)).toContain('web');
  const { credentialsStamp } = plane.profile();
  writeFileSync(join(app, '.env'), 'GEMINI_API_KEY=new');
  await expect.poll(() => plane.profile().credentialsStamp).not.toBe(credentialsStamp);

  const quick = await scriptedPlane();
  quick.orders = { heartbeatSeconds: 0.1 };
  const machine = machineFor(quick);
  await (await machine.start()).connected;
  writeFileSync(join(machine.app, 'codex'), '#!/bin/sh\n', { mode: 0o755 });
  await expect.poll(() => quick.profile().backends).toEqual(['codex', 'shell']);
});

test('what a shutdown could not deliver goes at the next start, with its real outcome', async () => {
  const { plane, job, log, runner, start } = await connected();
  plane.problem = problem('unavailable', 'D1 is away.').document;
  plane.push({ start: [job('echo kept')] });
  await expect.poll(() => log.lines.join('\n')).toMatch(/ended here: done/);
  await runner.stop();
  expect(log.lines.filter((line) => line.includes('D1 is away.'))).toHaveLength(1);
  plane.problem = undefined;
  await start();
  expect(plane.reports('job-1')).toMatchObject([{ chunks: [{ text: 'kept\n' }], outcome: { result: 'done' } }]);
});

test('a second runner of the same name and home is refused until the first has stopped', async () => {
  const { runner, start, plane } = await connected();
  await expect(start()).rejects.toThrow(new RegExp(`already running .*${process.pid}.*BIFROST_RUNNER_NAME`));
  await runner.stop();
  expect(plane.exchanges.at(-1).leaving).toBe(true);
  await start();
  expect(new Set(plane.exchanges.map(({ spoolId }) => spoolId)).size).toBe(1);
});

test('a token that is refused from the start ends the runner, and one that is refused later does not', async () => {
  const { plane, log, runner, app } = await connected();
  plane.problem = problem('unauthorized', 'Unknown token.').document;
  await expect((await machineFor(plane).start()).stopped).rejects.toThrow(/refused the token.*BIFROST_TOKEN/);
  const { credentialsStamp } = plane.profile();
  writeFileSync(join(app, '.env'), 'A=1');
  await expect.poll(() => log.lines.join('\n')).toMatch(/refused the token/);
  plane.problem = undefined;
  await expect.poll(() => plane.profile().credentialsStamp).not.toBe(credentialsStamp);
  await runner.stop();
  await expect(runner.stopped).resolves.toBeUndefined();
});
