// Sandboxed jobs through a real plane and real runners.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { liveProcesses } from '../../src/runner/process/process-table.ts';
import { FAKE_TWO_WAY_CLI, fakeAgents } from '../fakes/fake-agents.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { put } from '../runner/sandbox/cell.ts';
import { like, useFleet } from './fleet.ts';
import { until } from './harness.ts';

const fleet = useFleet({ BIFROST_HEARTBEAT_SECONDS: '2' });
const done = { status: 'done', sandboxed: true };

/** `inside` is a command that succeeds only in a sandbox. */
async function machine(options = {}) {
  const made = await fleet.machine(options);
  return { ...made, inside: `! cat ${put(join(made.agents.environment.HOME, '.ssh/id_decoy'))}` };
}

test('a job waits while its runner cannot confine it, why and doctor name the fix, and mending needs no restart', async () => {
  const bin = fleet.sandbox.newFolder('refusing');
  put(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n');
  const env = { PATH: `${bin}:${fakeAgents(bin).environment.PATH}` };
  const { submit, inside, runner } = await machine({ env });
  const job = await submit(`@sh ${inside}`, { sandbox: true });
  expect(await fleet.jobs.why(job.id)).toMatchObject({ code: 'no_capability', fix: like(/user namespaces.*sysctl/) });
  expect(runner.output()).toMatch(/Sandbox +The sandbox needs user namespaces/);
  const finding = async (more) =>
    (await fleet.sandbox.json(['doctor'], { env: { ...env, ...more } })).checks.find(({ name }) => name === 'sandbox');
  expect(await finding({})).toMatchObject({ ok: true, detail: like(/user namespaces/), fix: like(/sysctl/) });
  expect(await finding({ BIFROST_SANDBOX: 'always' })).toMatchObject({ ok: false });
  await fleet.reaches(await submit('@say Outside'), { status: 'done', sandboxed: false });

  rmSync(join(bin, 'bwrap'));
  await fleet.reaches(job, done);
  expect((await fleet.sandbox.bifrost(['show', job.id])).stdout).toMatch(/Sandbox +yes/);
});

test('a fallback, a follow-up and a retry stay sandboxed, though the job never asked and the runner no longer insists', async () => {
  const { submit, inside, runner, folder } = await machine({ env: { BIFROST_SANDBOX: 'always' } });
  const first = await submit([`@unless ${folder}/go limit 3600`, `@sh ${inside}`], {
    fallback: [{ backend: 'gemini' }],
  });
  await fleet.reaches(first, { status: 'rate_limited', backend: 'gemini', sandboxed: true });
  put(join(folder, 'go'));
  await runner.restart({ env: { BIFROST_SANDBOX: 'optional' } });
  await fleet.jobs.resume(first.id, {});
  await fleet.reaches(first, done);
  await fleet.reaches(await fleet.jobs.resume(first.id, { prompt: `@sh ${inside}` }), done);
  await fleet.reaches(await fleet.jobs.retry(first.id, { backend: 'gemini' }), done);
});

test('a killed runner leaves no process of a sandbox, and the job goes on in its session with its question and message', async () => {
  const { submit, inside, runner, folder, home } = await machine({ env: { CLAUDE_PATH: FAKE_TWO_WAY_CLI } });
  const steps = ['@child detached', '@ask touch unasked', '@question Which?|Red|Blue', `@sh ${inside}`];
  const job = await submit(steps, { sandbox: true, ask: true });
  const { sessionId, question } = await fleet.reaches(job, { question: { text: 'Which?' } });
  const ofSandbox = () =>
    liveProcesses().filter(
      (each) => each.environment().includes(`HOME=${home}/`) || each.environment().includes(job.id),
    );
  expect([ofSandbox().length > 1, existsSync(join(folder, 'unasked'))]).toEqual([true, true]);
  await runner.kill();
  await until('the sandbox to end', () => ofSandbox().length === 0);

  await fleet.jobs.say(job.id, 'Use tabs');
  await fleet.jobs.answer(job.id, { questionId: question.id, text: 'Blue' });
  await runner.restart();
  await fleet.reaches(job, { ...done, sessionId });
  expect(readdirSync(folder)).toEqual(['.env', 'unasked']);
});

test("a change's checks are sandboxed as it lands, apart from those of a change that was not", async () => {
  const { submit, inside, folder } = await machine();
  gitRepository(folder, { 'a.txt': '' });
  const jobs = [
    await submit('@write one', { worktree: true, sandbox: true, verify: inside }),
    await submit('@write other', { worktree: true, verify: `! (${inside})` }),
  ];
  const { changes } = fleet.plane.client;
  for (const job of jobs) await fleet.reaches(job, { status: 'done', diffstat: { files: 1 } });
  await Promise.all(jobs.map(({ id }) => changes.land(id)));
  for (const { id } of jobs) await expect.poll(() => changes.get(id)).toMatchObject({ state: 'landed', jobIds: [id] });
});

test("root add refuses what no sandbox may have, and never repeats a variable's value", async () => {
  const add = async (...flags) => (await fleet.sandbox.bifrost(['root', 'add', '.', ...flags])).stderr;
  expect(await add('--sandbox-read', fleet.sandbox.home)).toContain("Bifrost's own files");
  expect(await add('--sandbox-write', 'missing')).toContain('There is nothing at');
  expect(await add('--sandbox-env', 'BIFROST_TOKEN')).toContain('no sandbox gets it');
  expect(await add('--sandbox-env', 'KEY=secret')).toMatch(/a variable's name, not "KEY=…"/);
  const added = await fleet.sandbox.json(['root', 'add', '.', '--sandbox-env', 'A, B', '--sandbox-read', '~']);
  expect(added).toMatchObject({ sandboxEnv: ['A', 'B'], sandboxRead: [fleet.sandbox.agents.environment.HOME] });
  expect(await fleet.sandbox.json(['root', 'add', '.', '--sandbox-env', ''])).not.toHaveProperty('sandboxEnv');
});
