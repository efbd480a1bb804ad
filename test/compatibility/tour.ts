// A user's tour of Bifrost, with the plane, the runner and the user's own tools each from any build.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { createSandbox, until } from '../e2e/harness.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { startReceiver } from '../fakes/receiver.ts';
import type { Build } from './builds.ts';

export const PROCESS = `export default async function (inputs, ctx) {
  const job = { type: 'workflow', payload: { backend: 'shell', command: 'echo 21' } };
  const { value } = await ctx.task('count', job, { schema: { type: 'integer' } });
  await ctx.breakpoint('ship', { question: 'Ship it?' });
  return { answer: value * 2 };
}`;

/** Its complaint is a step that the fake agent acts on. */
const CHECK = '#!/bin/sh\ntest -e mended || { echo "@write mended"; exit 1; }\n';

interface Builds {
  plane: Build;
  runner: Build;
  /** The command and the client. */
  tools: Build;
}

async function setOut(builds: Builds) {
  const sandbox = createSandbox();
  onTestFinished(sandbox.close);
  const repository = gitRepository(sandbox.folder, { 'check.sh': CHECK, 'process.js': PROCESS });
  const { url, token } = await sandbox.serve({ program: builds.plane.program });
  const client = (await builds.tools.library()).createClient({ url, token });
  const answers = {};

  /** Runs a command with `--json`, and keeps what it printed under `name`. */
  async function bifrost(name: string, args: string[], exitCode = 0) {
    const result = await sandbox.bifrost([...args, '--json'], { program: builds.tools.program });
    expect(result.exitCode, `bifrost ${args.join(' ')}\n${result.stderr}`).toBe(exitCode);
    answers[name] = JSON.parse(result.stdout || result.stderr);
    return answers[name];
  }

  const own = await bifrost('token create', ['token', 'create', 'laptop', '--role', 'runner']);
  const env = { BIFROST_SHELL: '1', BIFROST_TOKEN: own.token };
  const runner = await sandbox.runner({ program: builds.runner.program, env });
  const submit = (prompt: string, payload = {}, more = {}) =>
    client.jobs.submit({ type: 'session', payload: { prompt, cwd: sandbox.folder, ...payload }, ...more });
  return { sandbox, repository, client, runner, bifrost, submit, answers };
}

async function branches({ repository, client, bifrost, answers }) {
  const flags = ['--worktree', '--verify', './check.sh', '--follow'];
  const job = await bifrost('submit', ['submit', '@write first\n@say Wrote it', ...flags]);
  expect(job).toMatchObject({ status: 'done', verification: { passed: true, rounds: 2 }, diffstat: { files: 2 } });
  const next = await bifrost('resume', ['resume', job.id, '@write second', '--follow']);
  expect(next).toMatchObject({ status: 'done', sessionId: job.sessionId, branch: job.branch });
  expect(repository.filesOf(job.branch)).toEqual(['check.sh', 'first', 'mended', 'process.js', 'second']);
  expect(await client.jobs.diff(next.id)).toContain('+++ b/second');
  expect((await bifrost('logs', ['logs', job.id])).log).toContain('Wrote it');
  await bifrost('show', ['show', job.id, '--events']);
  answers.history = await client.jobs.history(job.id);
}

async function limitsAndFailures({ client, bifrost, submit, answers }) {
  const limited = await submit('@say Before\n@limit 3600\n@say After');
  await until('the limit', async () => (await client.jobs.get(limited.id)).status === 'rate_limited');
  expect((await bifrost('why', ['why', limited.id])).code).toBe('rate_limited');
  expect((await bifrost('runners', ['runners'])).runners).toMatchObject([{ holds: [{ kind: 'rate_limit' }] }]);
  await client.jobs.resume(limited.id);
  answers.stream = [];
  for await (const message of client.jobs.stream(limited.id)) answers.stream.push(message);
  expect(answers.stream.at(-1).data).toMatchObject({ status: 'done', output: expect.stringMatching(/Before\s+After/) });

  expect((await bifrost('failure', ['submit', '@fail model', '--follow'], 1)).errorKind).toBe('model');
  await bifrost('bad input', ['submit', 'Hello', '--backend', 'nobody'], 2);
  await bifrost('bad token', ['list', '--token', 'wrong'], 4);
  await expect(client.jobs.get('ffffffff')).rejects.toMatchObject({ code: 'not_found' });
}

async function stopping({ sandbox, client, runner, bifrost, submit }) {
  const job = await submit('@say Working\n@hang\n@say Again\n@hang');
  const says = (text) => until(text, async () => (await client.jobs.log(job.id)).includes(text));
  await says('Working');
  await runner.restart();
  await says('Again');
  expect(await bifrost('cancel', ['cancel', job.id])).toMatchObject({ status: 'cancelled', attempt: 1 });
  await expect.poll(sandbox.agents.alive).toEqual([]);
}

async function chainsAndLoops({ sandbox, client, submit }) {
  const loop = await submit('@write one\n@next\n@promise', { worktree: true }, { type: 'autopilot' });
  const payload = { backend: 'shell', command: 'ls one', cwd: sandbox.folder, worktree: true };
  const after = await client.jobs.submit({ type: 'workflow', payload, after: [loop.id], inherit: ['branch'] });
  expect(await client.jobs.wait(loop.id)).toMatchObject({ status: 'done', iterations: 2, stopReason: 'promise' });
  expect(await client.jobs.wait(after.id)).toMatchObject({ status: 'done', output: 'one\n' });
}

async function runs({ client, bifrost }) {
  const { runId } = await bifrost('run:create', ['run:create', '--entry', 'process.js']);
  await until('the breakpoint', async () => (await client.runs.get(runId)).waitingOn[0]?.key === 'ship');
  await bifrost('task:list', ['task:list', runId]);
  await bifrost('task:post', ['task:post', runId, 'ship', '--status', 'ok']);
  const run = await bifrost('run:status', ['run:status', runId, '--wait']);
  expect(run).toMatchObject({ state: 'completed', output: { answer: 42 } });
  expect((await bifrost('run:verify', ['run:verify', runId])).ok).toBe(true);
}

async function schedulesAndNotifications({ client, bifrost }) {
  const receiver = await startReceiver();
  await bifrost('notify add', ['notify', 'add', 'hook', receiver.url, '--events', 'done']);
  const schedule = await bifrost('schedule add', ['schedule', 'add', 'yearly', '@yearly', '@say Tick']);
  const job = await client.jobs.wait((await client.schedules.run('yearly')).id);
  expect(job).toMatchObject({ status: 'done', scheduleId: schedule.id });
  const { body } = await until('the notification', () => receiver.received[0]);
  expect(JSON.parse(body)).toMatchObject({ type: 'done', data: { job: { id: job.id } } });
}

async function morning({ sandbox, bifrost }) {
  expect((await bifrost('list', ['list'])).jobs).toHaveLength(9);
  expect((await bifrost('report', ['report'])).counts).toMatchObject({ failed: 1, verified: 1 });
  expect((await bifrost('budget', ['budget', '--job-cost', '5'])).jobBudget).toEqual({ costUsd: 5 });
  await bifrost('usage', ['usage']);
  await bifrost('queue', ['queue']);
  await bifrost('export', ['export', '../backup.jsonl']);
  expect(readFileSync(`${sandbox.root}/backup.jsonl`, 'utf8')).toContain('Wrote it');
}

const STOPS = [branches, limitsAndFailures, stopping, chainsAndLoops, runs, schedulesAndNotifications, morning];

/** Fails where an outcome or an exit code is wrong, and gives the JSON that it got on the way. */
export async function tour(builds: Builds) {
  const traveller = await setOut(builds);
  for (const stop of STOPS) await stop(traveller);
  await traveller.sandbox.close();
  return traveller.answers;
}
