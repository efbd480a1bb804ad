// Messages and questions through kill -9 of a runner and of the plane, and through limits.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'glob';
import { expect, test } from 'vitest';
import { FAKE_TWO_WAY_CLI } from '../fakes/fake-agents.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { like, useFleet } from './fleet.ts';

const fleet = useFleet();

const machine = (env = {}) => fleet.machine({ env: { CLAUDE_PATH: FAKE_TWO_WAY_CLI, ...env } });
const asking = async (job, status) =>
  (await fleet.reaches(job, { status, question: expect.objectContaining({ id: like(/./) }) })).question;
const hasSession = (job) => fleet.reaches(job, { sessionId: like(/./) });

async function crashPlane() {
  const { host, workerd } = fleet.plane.planePids();
  for (const pid of [fleet.plane.pid, host]) process.kill(pid, 'SIGSTOP');
  for (const pid of [workerd, host]) process.kill(pid, 'SIGKILL');
  await fleet.plane.kill();
}

/** How often the sessions of the machine's agents have been told this. */
const timesTold = ({ agents }, text) =>
  globSync(join(agents.environment.HOME, '.claude/projects/*/*.jsonl'))
    .map((file) => readFileSync(file, 'utf8'))
    .join('')
    .split(text).length - 1;

test('each message arrives once, though the plane dies as it takes one, and the runner is dead for the next', async () => {
  const box = await machine();
  const job = await box.submit(['@say Working', ...Array(2500).fill('@sleep 100')]);
  await hasSession(job);
  box.runner.signal('SIGSTOP');
  await fleet.jobs.say(job.id, 'Use tabs');
  await crashPlane();
  box.runner.signal('SIGCONT');
  await fleet.plane.restart();
  await expect.poll(() => timesTold(box, 'Use tabs')).toBe(1);
  await box.runner.kill();
  await fleet.jobs.say(job.id, 'Be brief\n@say Finished');
  await box.runner.restart();

  expect(await fleet.reaches(job, { status: 'done' })).toMatchObject({ attempt: 2, lastMessage: 'Finished' });
  expect([timesTold(box, 'Use tabs'), timesTold(box, 'Be brief')]).toEqual([1, 1]);
  expect((await fleet.jobs.messages(job.id)).map(({ deliveredAt }) => deliveredAt)).toEqual([like(/Z/), like(/Z/)]);
  expect((await fleet.jobs.log(job.id)).match(/Message \d from/g)).toEqual(['Message 1 from', 'Message 2 from']);
});

test('a request outlasts the death of its runner and of the plane, frees its slot, and goes on in its worktree', async () => {
  const box = await machine({ BIFROST_SLOTS: '1' });
  const repo = gitRepository(box.folder, { 'README.md': '' });
  const steps = ['@write before', '@ask echo ran >> after'];
  const job = await box.submit(steps, { ask: true, worktree: true }, { maxAttempts: 1 });
  const { id: questionId } = await asking(job, 'running');
  const { sessionId } = await hasSession(job);
  await Promise.all([box.runner.kill(), crashPlane()]);
  await fleet.plane.restart();
  await box.runner.restart();

  expect(await asking(job, 'scheduled')).toMatchObject({ id: questionId, text: 'echo ran >> after' });
  await fleet.reaches(await box.submit('@say Meanwhile'), { status: 'done' });
  await box.runner.kill();
  await fleet.jobs.answer(job.id, { questionId, allow: true });
  await crashPlane();
  await fleet.plane.restart();
  await expect(fleet.jobs.answer(job.id, { questionId, allow: false })).rejects.toMatchObject({ code: 'conflict' });
  await box.runner.restart();

  const { branch } = await fleet.reaches(job, { status: 'done', attempt: 1, sessionId, question: null });
  expect([repo.filesOf(branch), repo.git('show', `${branch}:after`)]).toEqual([
    expect.arrayContaining(['before', 'after']),
    'ran',
  ]);
});

test('an answer that is given while the runner lies dead reaches the session, and nobody is asked again', async () => {
  const box = await machine();
  const job = await box.submit('@ask echo ran >> log', { ask: true }, { maxAttempts: 1 });
  const { id: questionId } = await asking(job, 'running');
  await box.runner.kill();
  await fleet.jobs.answer(job.id, { questionId, allow: true });
  await box.runner.restart();
  await fleet.reaches(job, { status: 'done' });
  expect(box.read('log')).toBe('ran\n');
});

test('a job that waits out a limit reads its message then, and what was allowed for the job stays so', async () => {
  const box = await machine();
  const steps = ['@ask echo ran >> log', '@limit 3600', '@ask echo ran >> log'];
  const job = await box.submit(steps, { ask: true });
  await fleet.jobs.answer(job.id, { questionId: (await asking(job, 'running')).id, allow: true, scope: 'job' });
  await fleet.reaches(job, { status: 'rate_limited' });
  await fleet.jobs.say(job.id, 'Use tabs');
  await box.runner.kill();
  await box.runner.restart();
  await fleet.jobs.resume(job.id);
  await fleet.reaches(job, { status: 'done' });
  expect([box.read('log'), timesTold(box, 'Use tabs')]).toEqual(['ran\nran\n', 1]);
});

test('where the owner allows no commands, nobody is asked for one, and the way on names the setting', async () => {
  const box = await machine({ BIFROST_SHELL: '0' });
  const job = await box.submit(['@ask echo ran >> log', '@question Which?'], { ask: true });
  const question = await asking(job, 'running');
  expect(question.kind).toBe('question');
  expect(JSON.stringify(box.agents.calls())).not.toContain(fleet.plane.token);
  await fleet.jobs.answer(job.id, { questionId: question.id, text: 'Blue' });
  await fleet.reaches(job, { status: 'failed', errorKind: 'permission' });
  await expect(fleet.jobs.resume(job.id, { allow: ['echo ran >> log'] })).rejects.toThrow('BIFROST_SHELL=1');
  expect(box.read('log')).toBe('');
});
