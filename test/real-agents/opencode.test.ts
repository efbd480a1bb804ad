// The real OpenCode as an added agent, through whole attempts.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { storeAgents } from '../../src/runner/owner/added-agents.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { workshop } from '../runner/attempt/workshop.ts';
import { scratchFolders } from '../runner/scratch.ts';
import { installOpenCode, OPENCODE, openCodeEnvironment } from './real-clis.ts';

beforeAll(installOpenCode);

async function opencode(variables = {}, settings = {}) {
  const mock = await startMockModelApi();
  onTestFinished(mock.close);
  const shop = workshop({ ...openCodeEnvironment(scratchFolders('user').user, mock.url, settings), ...variables });
  storeAgents(shop.home, [OPENCODE]);
  shop.owner.refresh();
  const start = (prompt, payload = {}, more = {}) => shop.start(prompt, { backend: 'opencode', ...payload }, more);
  return {
    ...{ shop, mock, start },
    run: (...args) => start(...args).result,
    has: (name) => existsSync(join(shop.app, name)),
    timesTold: (text) => JSON.stringify(mock.requests.at(-1).body.messages).split(text).length - 1,
  };
}

test('it edits, and a follow-up goes on in the same session with only its own usage', async () => {
  const { run, has } = await opencode();
  const job = await run('MOCK_TOOL');
  expect(job).toMatchObject({ result: 'done', lastMessage: 'The tool call is finished.', warnings: [] });
  expect(has('mock-output.txt')).toBe(true);
  const followUp = await job.followUp('And now?');
  expect(followUp).toMatchObject({ sessionId: job.sessionId, lastMessage: 'Earlier user turns: 1' });
  expect(followUp.usage).toEqual({ inputTokens: 120, outputTokens: 30, cachedTokens: 0, costUsd: 0.00081 });
  expect(job.usage.costUsd).toBe(0.00162);
});
