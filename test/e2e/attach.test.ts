// `bifrost attach` in a real terminal, with a real plane, a real runner and the fake agent.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storeAgents } from '../../src/runner/owner/added-agents.ts';
import { expectError } from '../cli/sandbox.ts';
import { FAKE_TWO_WAY_CLI, fakeAdded, isAlive } from '../fakes/fake-agents.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { openTerminal } from '../fakes/terminal.ts';
import { like, useFleet } from './fleet.ts';
import { PROGRAM, until } from './harness.ts';

const fleet = useFleet();

async function desk(env = {}) {
  const machine = await fleet.machine({ env });
  const repo = gitRepository(machine.folder, { '.gitignore': '.env\n' });
  const { url, token } = fleet.plane;
  const own = { ...machine.agents.environment, BIFROST_HOME: machine.home, BIFROST_URL: url, BIFROST_TOKEN: token };
  return {
    ...machine,
    repo,
    bifrost: (args, more = {}) => fleet.sandbox.bifrost(args, { env: { ...own, ...more } }),
    async hanging(payload = {}, more = {}) {
      const job = await machine.submit(
        ['@write by-agent', '@say Working', '@hang', '@echo'],
        { worktree: true, ...payload },
        more,
      );
      const { folder } = await fleet.reaches(job, { sessionId: like(/./), folder: like(/./) });
      await until('its work', () => existsSync(join(folder, 'by-agent')));
      return fleet.jobs.get(job.id);
    },
    async attach({ id }, ...flags) {
      const terminal = openTerminal([process.execPath, PROGRAM, 'attach', id, ...flags], machine.home, own);
      await terminal.shows('agent>');
      await fleet.reaches({ id }, { status: 'running', attachedBy: 'admin' });
      const run = async (line) => {
        const mark = terminal.screen().length;
        terminal.enter(`${line}; echo "ran $((${mark}))"`);
        await terminal.shows(`ran ${mark}`);
      };
      return { ...terminal, run };
    },
    claims: () => readdirSync(join(machine.home, 'runners', machine.name, 'attached')),
  };
}

test('the agent is paused for a person in its session and folder, and then goes on with what they left', async () => {
  const { hanging, attach, agents, repo, bifrost, claims } = await desk({ OF_THE_RUNNER: 'yes' });
  const job = await hanging({ model: 'opus' });
  const terminal = await attach(job);
  const [agent, person] = agents.calls();
  expect(isAlive(agent.pid)).toBe(false);
  expect(person).toMatchObject({ argv: ['--model', 'opus', '--resume', job.sessionId], cwd: job.folder });
  expect(person.env).toMatchObject({ OF_THE_RUNNER: 'yes', TERM: like(/tmux|screen/) });
  expect(person.env).not.toHaveProperty('BIFROST_TOKEN');
  expect(await fleet.jobs.why(job.id)).toMatchObject({ code: 'attached' });
  expectError(await bifrost(['attach', job.id]), 1, 'admin is attached to this job already');

  await terminal.run('echo mine > by-person');
  expect((await bifrost(['diff', job.id])).stdout).toContain('+mine');
  await fleet.jobs.say(job.id, 'Use tabs.');
  terminal.enter('exit');
  await terminal.shows(/goes on\. To follow it.*\[exit 0\]/s);
  const done = await fleet.reaches(job, { status: 'done', attempt: 1, attachedBy: null, sessionId: job.sessionId });
  expect(agents.calls().slice(2)).toMatchObject([
    { resumed: job.sessionId, stdin: like(/a person has worked in your place.*Use tabs/s) },
  ]);
  expect(repo.filesOf(done.branch)).toEqual(['.gitignore', 'by-agent', 'by-person']);
  expect(claims()).toEqual([]);
  expectError(await bifrost(['attach', job.id]), 1, 'has ended, as done');
});

test('with --finish the work is checked and committed with no further turn, unless the CLI failed', async () => {
  const { hanging, attach, agents, repo } = await desk();
  const job = await hanging({ verify: 'test -f by-person', backend: 'codex' });
  const terminal = await attach(job, '--finish');
  await terminal.run('touch by-person');
  terminal.enter('exit');
  const done = await fleet.reaches(job, { status: 'done', verification: { passed: true } });
  expect([repo.filesOf(done.branch).includes('by-person'), agents.calls().length]).toEqual([true, 2]);

  const other = await hanging();
  const failing = await attach(other, '--finish');
  failing.enter('exit 3');
  await failing.shows('does not count as finished');
  await fleet.reaches(other, { status: 'done', output: like(/a person has worked/) });
});

test('a closed terminal, or a killed command, gives the job back and leaves no CLI behind', async () => {
  const { hanging, attach, agents, repo, claims } = await desk();
  const killCommand = ({ env }) => process.kill(Number.parseInt(env.BIFROST_TREE, 10), 'SIGKILL');
  for (const end of [(_, terminal) => terminal.close(), killCommand]) {
    const job = await hanging();
    const terminal = await attach(job, '--finish');
    await terminal.run('touch by-person');
    end(agents.calls().at(-1), terminal);
    const done = await fleet.reaches(job, { status: 'done', attempt: 1, output: like(/a person has worked/) });
    expect(repo.filesOf(done.branch)).toContain('by-person');
    expect([agents.alive(), claims()]).toEqual([[], []]);
  }
});

test('a runner that is killed or restarted neither disturbs the person nor starts the agent beside them', async () => {
  const { hanging, attach, agents, repo, runner } = await desk();
  const job = await hanging({}, { maxAttempts: 1 });
  const terminal = await attach(job);
  const entries = async () => (await fleet.jobs.history(job.id)).filter(({ text }) => /has attached/.test(text)).length;
  await terminal.run('touch staged loose; git add staged; git status --short --branch > ../../before');
  for (const [index, end] of [runner.kill, () => {}].entries()) {
    await end();
    await runner.restart();
    await expect.poll(entries).toBe(index + 2);
  }
  await terminal.run('git status --short --branch | cmp - ../../before && touch untouched');
  expect(agents.calls()).toHaveLength(2);

  await runner.kill();
  terminal.enter('exit');
  await terminal.shows('[exit 0]');
  await runner.restart();
  const done = await fleet.reaches(job, { status: 'done', attempt: 1, output: like(/a person has worked/) });
  expect(repo.filesOf(done.branch)).toEqual(['.gitignore', 'by-agent', 'loose', 'staged', 'untouched']);
});

test('a parked job is taken over though no slot is free, and a cancel keeps what the person then does', async () => {
  const env = { CLAUDE_PATH: FAKE_TWO_WAY_CLI, BIFROST_PARK_SECONDS: '1', BIFROST_SLOTS: '1' };
  const { submit, hanging, attach, repo } = await desk(env);
  const job = await submit('@ask touch asked', { ask: true, worktree: true });
  const { branch } = await fleet.reaches(job, { status: 'scheduled' });
  const busy = await hanging();
  const terminal = await attach(job);
  expect(await fleet.jobs.get(job.id)).toMatchObject({ question: null });
  await fleet.jobs.cancel(job.id);
  await fleet.jobs.cancel(busy.id);
  await fleet.reaches(await submit('@say Next', { worktree: true }), { status: 'done' });
  await terminal.run('touch by-person');
  terminal.enter('exit');
  await terminal.shows('has ended meanwhile, as cancelled');
  await expect.poll(() => repo.filesOf(branch)).toEqual(['.gitignore', 'by-person']);
});

test('an agent that had not yet answered gets its task again, with word of the person', async () => {
  const { submit, attach, agents } = await desk();
  const job = await submit(['@once hang', '@echo']);
  await fleet.reaches(job, { sessionId: like(/./) });
  (await attach(job)).enter('exit');
  await fleet.reaches(job, { status: 'done' });
  expect(agents.calls().at(-1).stdin).toMatch(/@once hang.*a person has worked/s);
});

test('for an added agent whose own CLI is not known, the person gets a shell in the folder', async () => {
  const { hanging, attach, home, record, repo } = await desk({ PS1: 'agent> ' });
  storeAgents(home, [fakeAdded()]);
  await expect.poll(async () => (await record()).backends).toContain('acme');
  const job = await hanging({ backend: 'acme' });
  const terminal = await attach(job, '--finish');
  await terminal.shows(`Its session is ${job.sessionId}`);
  terminal.enter('touch by-person; false; exit');
  expect(repo.filesOf((await fleet.reaches(job, { status: 'done' })).branch)).toContain('by-person');
  await terminal.shows('is checked and committed as it is');
});

test('where it cannot attach, it says why and what to do, and the job is not disturbed', async () => {
  const { submit, hanging, bifrost, agents, runner } = await desk();
  const refusal = async ({ id }, text, env) => expectError(await bifrost(['attach', id], env), 1, text);
  const job = await hanging();
  await refusal(job, 'is not on this machine', { BIFROST_HOME: fleet.sandbox.newFolder('elsewhere') });
  await refusal(job, 'inside a job', { BIFROST_JOB_ID: job.id });
  await refusal(await submit('true', { backend: 'shell' }), 'is a shell job');
  await refusal(await submit('Later', {}, { scheduledAt: '2099-01-01T00:00:00Z' }), 'has not started');
  expect(agents.alive()).toHaveLength(1);
  await refusal(await hanging({ sandbox: true }), 'is sandboxed');
  await runner.stop();
  await refusal(job, 'is not running');
});
