// The commands that talk to a job, with a real plane, a real runner and the fake agent.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectError, sandboxWithUp } from '../cli/sandbox.ts';
import { FAKE_TWO_WAY_CLI } from '../fakes/fake-agents.ts';
import { until } from './harness.ts';

const { bifrost, json, start, up, folder, agents } = sandboxWithUp({ env: { CLAUDE_PATH: FAKE_TWO_WAY_CLI } });

const printed = async (...args) => (await bifrost(args)).stdout;
const isMade = (file) => existsSync(join(folder, file));
const submit = (prompt, payload) =>
  up.client.jobs.submit({ type: 'session', payload: { prompt, cwd: folder, exclusive: false, ...payload } });
const asking = ({ id }, status = 'running') =>
  until('a question', async () => {
    const job = await up.client.jobs.get(id);
    return job.status === status && job.question;
  });

test('a follower is told of a request, a message and an answer reach the agent, and the same job goes on', async () => {
  const follower = start(['submit', '@ask touch first\n@wait go\n@question Which?|Red|Blue', '--ask', '--follow']);
  await follower.printed('To allow it');
  const [job] = (await up.client.jobs.page()).jobs;
  const allow = /bifrost (answer .* --allow)/.exec(await printed('inbox'))[1].split(' ');
  expectError(await bifrost(allow, { env: { BIFROST_JOB_ID: job.id } }), 1, 'only a person');
  expect((await bifrost(['answer', job.id, 'yes'])).exitCode).toBe(2);
  expect(isMade('first')).toBe(false);
  expect(await printed(...allow)).toMatch(/touch first\nAllowed once/);

  expect(await json(['say', job.id, 'Use', 'tabs'])).toMatchObject({ seq: 1, text: 'Use tabs' });
  writeFileSync(join(folder, 'go'), '');
  await follower.printed('It asks: Which?');
  expect(await bifrost(allow)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('another question') });
  expect(await json(['answer', job.id, 'Blue'])).toMatchObject({ question: null, answered: [job.id] });

  const { exitCode, stdout } = await follower.exited;
  expect([exitCode, isMade('first'), stdout.match(/Heard: /g).length]).toEqual([0, true, 1]);
  expect(stdout).toContain('Answer: Blue');
  expect(await printed('show', job.id)).toMatch(/Messages +\w+ \(delivered\): Use tabs/);
  expectError(await bifrost(['say', job.id, 'Too late']), 1, 'bifrost resume');
});

test('a job that was denied a command waits in the inbox, and one command allows it and goes on', async () => {
  const [job, other] = await Promise.all(
    ['@ask touch second', '@fail model'].map(async (steps) => up.client.jobs.wait((await submit(steps)).id)),
  );
  expect(await printed('inbox')).toMatch(/It was denied:\n +touch second\n.*bifrost resume \w+ --allow/);
  expectError(await bifrost(['answer', job.id, '--allow']), 1, `bifrost resume ${job.id.slice(0, 8)} --allow`);
  const next = await json(['resume', job.id, '@ask touch second', '--allow', '--follow']);
  expect(next).toMatchObject({ status: 'done', sessionId: job.sessionId, payload: { allow: ['touch second'] } });
  expect(isMade('second')).toBe(true);
  expect(await printed('inbox')).toMatch(/cannot use .*\n {2}Choose another: bifrost retry/);
  expect(await json(['inbox', 'dismiss', other.id.slice(0, 6)])).toEqual({ dismissed: 1 });
  expect(await printed('inbox')).toBe('Nothing waits for you.\n');
});

test('ask and allow come from the setting, the flags and a task file', async () => {
  const later = ['--at', '2099-01-01T00:00:00Z'];
  writeFileSync(join(folder, 'tasks.yaml'), '- prompt: One\n  ask: no\n  allow: npm test\n- prompt: Two\n');
  await bifrost(['settings', 'set', 'ask', 'yes']);
  const { jobs } = await json(['submit', '--file', 'tasks.yaml', ...later]);
  const flagged = await json(['submit', 'Three', '--no-ask', '--allow', 'a, b', '--allow', 'c', ...later]);
  expect([...jobs, flagged].map(({ payload }) => [payload.ask, payload.allow])).toEqual([
    [false, ['npm test']],
    [true, undefined],
    [false, ['a, b', 'c']],
  ]);
});

test('jobs that wait through a restart are parked with no agent, and one answer takes them all on', async () => {
  const jobs = [await submit('@ask touch third', { ask: true }), await submit('@ask touch third', { ask: true })];
  for (const job of jobs) await asking(job);
  await up.restart();
  for (const job of jobs) await asking(job, 'scheduled');
  expect(agents.alive()).toEqual([]);
  await up.client.jobs.say(jobs[0].id, 'Be brief');
  expect((await bifrost(['logs', jobs[0].id])).stderr).toContain('Message 1 from admin, not delivered: Be brief');
  expect(await printed('list')).toMatch(/scheduled \(asks\).*waits for you/);
  expect(await printed('report')).toMatch(/Waiting for your answer \(2\).*touch third/s);

  expect((await json(['answer', jobs[0].id, '--allow', '--all'])).answered).toEqual(jobs.map(({ id }) => id));
  for (const { id } of jobs) expect(await up.client.jobs.wait(id)).toMatchObject({ status: 'done', attempt: 1 });
  expect(isMade('third')).toBe(true);
});
