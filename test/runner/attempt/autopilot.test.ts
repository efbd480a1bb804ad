import { expect, test } from 'vitest';
import { AGENT_BACKENDS } from '../../../src/protocol/backends.ts';
import { failedAs, workshop } from './workshop.ts';

const AUTOPILOT = { type: 'autopilot' };
const iterations = (count, step) => Array.from({ length: count }, (_, iteration) => [step(iteration), '@next']).flat();
const writing = (count) => iterations(count, (iteration) => `@write file-${iteration}`);

test.each(AGENT_BACKENDS)(
  '%s loops in one session until its promise, however fast the iterations that change something',
  async (backend) => {
    const { run, agents } = workshop();
    const job = await run([...writing(4), '@promise', '@run ls', '@say Bye'], { backend }, AUTOPILOT);
    expect(job).toMatchObject({
      result: 'done',
      work: { iterations: 5, stopReason: 'promise' },
      usage: { outputTokens: 150 },
    });
    expect(new Set(agents.calls().map(({ sessionId }) => sessionId)).size).toBe(1);
  },
);

test("an echo of the prompt and another job's promise prove nothing", async () => {
  const { run } = workshop();
  const { lastMessage } = await run('@promise', {}, AUTOPILOT);
  const job = await run(['@echo', '@next', `@say ${lastMessage}`], { maxIterations: 2 }, AUTOPILOT);
  expect(job).toMatchObject(failedAs('iterations', /limit of 2 iterations .*bifrost resume/));
  expect(job.work).toEqual({ iterations: 2, stopReason: 'max_iterations' });
});

test('fast iterations that change nothing are stopped as a runaway', async () => {
  const job = await workshop().run([...writing(1), ...iterations(9, () => '@run npm test')], {}, AUTOPILOT);
  expect(job).toMatchObject({ ...failedAs('iterations', /runaway/), work: { iterations: 4, stopReason: 'runaway' } });
});

test('a loop keeps its counter, secret and session through a limit, and commits each iteration', async () => {
  const { run, agents, repo } = workshop();
  const limited = await run([...writing(2), '@limit', '@promise'], { worktree: true }, AUTOPILOT);
  expect(limited).toMatchObject({ errorKind: 'rate_limit', work: { iterations: 2 } });
  const job = await limited.again();
  expect(job).toMatchObject({ result: 'done', sessionId: limited.sessionId, work: { iterations: 3 } });
  expect(new Set(agents.calls().map(({ stdin }) => /code is (\w+)/.exec(stdin)[1])).size).toBe(1);
  expect(repo.git('rev-list', '--count', `main..${job.work.branch}`)).toBe('2');
});

test('the verification runs after the promise, and a repair needs no other', async () => {
  const { run, ledger, entries } = workshop();
  const verify = `echo >> ${ledger}; test -e fixed`;
  const job = await run(
    [...writing(1), '@denied npm test', '@promise', '@next', '@write fixed'],
    { verify },
    AUTOPILOT,
  );
  expect(job).toMatchObject({ result: 'done', work: { iterations: 2, verification: { passed: true, rounds: 2 } } });
  expect(entries()).toHaveLength(2);
});

test('the time limit counts all the iterations together', async () => {
  const steps = iterations(9, (iteration) => `@write file-${iteration}\n@sleep 700`);
  expect(await workshop().run(steps, { timeoutSeconds: 2 }, AUTOPILOT)).toMatchObject(
    failedAs('timeout', /limit of 2s/),
  );
});
