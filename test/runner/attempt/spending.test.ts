import { expect, test } from 'vitest';
import { failedAs, workshop } from './workshop.ts';

const ROUNDS = [1, 2, 3, 4, 5].flatMap((round) => [`@write file-${round}`, '@next']);
const AUTOPILOT = { type: 'autopilot' };

test.each(['gemini', 'codex'])(
  '%s is stopped between rounds at its tokens, and warned that a cost cannot hold it',
  async (backend) => {
    const spent = { inputTokens: 100, outputTokens: 0, cachedTokens: 0, costUsd: null };
    const job = await workshop().run(ROUNDS, { backend }, { ...AUTOPILOT, spent, budget: { tokens: 400, costUsd: 1 } });
    expect(job).toMatchObject(failedAs('budget', /400 tokens of the 400 allowed.*bifrost resume job1/));
    expect(job.usage).toMatchObject({ inputTokens: 240, outputTokens: 60, costUsd: null });
    expect(job.warnings).toContainEqual(expect.stringMatching(/reports no cost/));
  },
);

test('Claude is told what is left of the cost in each round', async () => {
  const { run, agents } = workshop();
  const job = await run(ROUNDS, {}, { ...AUTOPILOT, budget: { costUsd: 0.025 } });
  expect(job).toMatchObject({ ...failedAs('budget', /\$0.03 of the \$0.025/), warnings: [] });
  const caps = agents.calls().map(({ argv }) => Number(argv[argv.indexOf('--max-budget-usd') + 1]));
  expect(caps).toEqual([0.025, 0.015, 0.005].map((cap) => expect.closeTo(cap, 5)));
});

test('Claude is stopped within a turn at its tokens, unless it has finished, and can be resumed', async () => {
  const { run } = workshop();
  const budget = { tokens: 100 };
  const stopped = await run(['@run ls', '@hang'], {}, { budget });
  expect(stopped).toMatchObject({ ...failedAs('budget', /of the 100 allowed/), usage: { inputTokens: 120 } });
  expect(await stopped.followUp('@say Finished')).toMatchObject({ result: 'done', sessionId: stopped.sessionId });
  expect(await run('@say Finished', {}, { budget })).toMatchObject({ result: 'done' });
});

test('a turn that dies with no result counts the replies that it told of, once each, at an unknown cost', async () => {
  const job = await workshop().run(['@say One', '@run ls', '@exit 1']);
  expect(job.usage).toEqual({ inputTokens: 120, outputTokens: 1, cachedTokens: 0, costUsd: null });
});

test('a turn that is stopped and resumed costs what its session did, no more and no less', async () => {
  const running = workshop().start(['@say One', '@hang', '@say Two']);
  await expect.poll(() => running.job.answered).toBe(true);
  const stopped = await running.stop();
  const resumed = await stopped.again({ checkpoint: { untold: 'nothing' } });
  expect(stopped.usage.inputTokens + resumed.usage.inputTokens).toBe(240);
  expect(stopped.usage.costUsd + resumed.usage.costUsd).toBe(0.02);
});

test("the fullest window of Claude's quota is reported", async () => {
  const { quota } = await workshop().run(['@quota 0.8', '@say Hello']);
  expect(quota.used).toBe(0.8);
  expect(quota.resetAt).toBeGreaterThan(Date.now() + 86_400_000);
});
