// A plane holds jobs that ask and are spoken to, while a release's command, client and runner go on using it.
import { expect, onTestFinished, test } from 'vitest';
import { createSandbox, until } from '../e2e/harness.ts';
import { FAKE_TWO_WAY_CLI } from '../fakes/fake-agents.ts';
import { RELEASES } from './builds.ts';

const FIRST = RELEASES.find(({ version }) => version === '1.0.0');

test('release 1.0.0 shows and follows a parked job, and its runner gets no job that it could not talk to', async () => {
  const sandbox = createSandbox();
  onTestFinished(sandbox.close);
  const { url, token, client } = await sandbox.serve();
  const released = (await FIRST.library()).createClient({ url, token });
  const submit = (prompt, payload, more) =>
    client.jobs.submit({ type: 'session', payload: { prompt, exclusive: false, ...payload }, ...more });

  const [asks, spokenTo] = [await submit('@question Which?', { ask: true }), await submit('@say Hello')];
  await client.jobs.say(spokenTo.id, 'Be brief');
  await sandbox.runner({ program: FIRST.program, env: { BIFROST_RUNNER_NAME: 'old' } });
  const plain = await submit('@hang');
  await until('the plain job', async () => (await released.jobs.get(plain.id)).status === 'running');
  await expect(client.jobs.say(plain.id, 'Hello')).rejects.toMatchObject({ code: 'not_eligible' });
  for (const { id } of [asks, spokenTo]) expect((await released.jobs.why(id)).code).toBe('no_capability');

  const env = { BIFROST_HOME: sandbox.newFolder('new'), CLAUDE_PATH: FAKE_TWO_WAY_CLI, BIFROST_PARK_SECONDS: '0' };
  await sandbox.runner({ env });
  await until('the parking', async () => (await released.jobs.get(asks.id)).status === 'scheduled');
  const run = (...args) => sandbox.bifrost(args, { program: FIRST.program });
  expect((await run('list')).exitCode).toBe(0);
  for (const args of [['show', asks.id, '--events'], ['report']]) {
    expect(await run(...args)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('It asks: Which?') });
  }

  const follower = sandbox.start(['logs', '-f', asks.id], { program: FIRST.program });
  await follower.printed('It waits for a person');
  await client.jobs.answer(asks.id, { questionId: (await client.jobs.get(asks.id)).question.id, text: 'Blue' });
  expect((await follower.exited).exitCode).toBe(0);
  expect(await released.jobs.wait(spokenTo.id)).toMatchObject({ status: 'done', runnerName: 'laptop' });
});
