// The real OpenCode as an added agent, through whole attempts.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { greet } from '../../src/runner/agents/acp/greet.ts';
import { storeAgents } from '../../src/runner/owner/added-agents.ts';
import { isAlive } from '../fakes/fake-agents.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { failedAs, workshop } from '../runner/attempt/workshop.ts';
import { scratchFolders } from '../runner/scratch.ts';
import { answer, answerTo, message, openQuestion, say, textsOf, untilOutput } from '../runner/talk/person.ts';
import { installOpenCode, OPENCODE, openCodeEnvironment, put } from './real-clis.ts';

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

test('it says what it is when it is greeted', async () => {
  const { shop } = await opencode();
  expect(await greet(OPENCODE, shop.environment)).toMatchObject({ product: OPENCODE.product, loadsSessions: true });
});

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

test("under read it cannot write, and a project's own settings run nothing and allow nothing", async () => {
  const { run, shop, has, mock } = await opencode({}, { permission: 'allow' });
  const mcp = { mine: { type: 'local', command: ['touch', 'ran-server'] } };
  put(join(shop.app, 'opencode.json'), { mcp, agent: { build: { permission: { edit: 'allow' } } } });
  put(join(shop.app, 'AGENTS.md'), 'Prefer tabs to spaces.');
  const job = await run('/review !`touch ran-command` MOCK_TOOL', { permissions: 'read' });
  expect(job).toMatchObject(failedAs('permission', '--permissions edit'));
  expect([has('mock-output.txt'), readdirSync(shop.app).filter((name) => name.startsWith('ran-'))]).toEqual([
    false,
    [],
  ]);
  expect(JSON.stringify(mock.requests)).toContain('Prefer tabs to spaces.');
  expect(mock.requests[0].body.tools.map(({ name }) => name)).not.toContain('bash');
});

test.each([
  ['.opencode/plugin/mine.js', ''],
  ['opencode.jsonc', '{ /* Ours */ "plugin": ["./mine.js"], }'],
])('below full it is not started beside %s, whose plugin it would run', async (file, content) => {
  const { run, shop } = await opencode();
  put(join(shop.app, file), content);
  const job = await run('MOCK_OK', { cwd: join(shop.app, 'src') });
  expect(job).toMatchObject({ ...failedAs('permission', `${file}.*--sandbox`), sessionId: null });
});

test('under edit it runs only the allowed commands', async () => {
  const { run, has } = await opencode({ BIFROST_ALLOW: 'touch' });
  expect(await run('MOCK_RUN touch a && mkdir b')).toMatchObject(failedAs('permission', 'mkdir b.*BIFROST_ALLOW'));
  expect(await run('MOCK_RUN touch c')).toMatchObject({ result: 'done', warnings: [] });
  expect(['a', 'b', 'c'].filter(has)).toEqual(['c']);
});

test('it reads why a command is denied, and a message follows its turn', async () => {
  const { start, has, timesTold } = await opencode();
  const lease = start('MOCK_RUN touch a', { ask: true });
  expect(await openQuestion(lease)).toMatchObject({ kind: 'permission', text: 'touch a' });
  say(lease, message(1, 'Use tabs.'));
  await answer(lease, { allow: false, text: 'Not on Fridays. MOCK_OK' });
  expect(await lease.result).toMatchObject({ result: 'done', heard: 1, warnings: [] });
  expect([has('a'), timesTold('Not on Fridays.'), timesTold('Use tabs.')]).toEqual([false, 1, 1]);
});

test('parked, it resumes its session with the answer, and the command runs with no second question', async () => {
  const { run, has, timesTold } = await opencode({ BIFROST_PARK_SECONDS: '0' });
  const parked = await run('MOCK_RUN touch a', { ask: true });
  expect([parked.parked, textsOf(parked, 'tool_result'), has('a')]).toEqual([true, [], false]);
  // The mock does only what the newest prompt spells out.
  const given = answerTo(parked.question, { text: 'MOCK_RUN touch a' });
  const job = await parked.again({ talk: { messages: [], answer: given } });
  expect(job).toMatchObject({ result: 'done', sessionId: parked.sessionId, warnings: [] });
  expect([has('a'), timesTold('MOCK_RUN touch a')]).toEqual([true, 2]);
});

test('under full it runs any command, and a cancel ends that', async () => {
  const { start, shop, has } = await opencode({ BIFROST_PERMISSIONS: 'full' });
  const lease = start('MOCK_RUN echo $$ > ../pid; exec sleep 600');
  await untilOutput(lease, 'tool', 'sleep 600');
  await expect.poll(() => has('../pid')).toBe(true);
  expect(await lease.stop()).toMatchObject({ result: 'handed_back', sessionId: expect.any(String) });
  expect(isAlive(Number(readFileSync(join(shop.base, 'pid'), 'utf8')))).toBe(false);
});

test.each([
  ['MOCK_AUTH', {}, failedAs('auth', 'opencode auth login')],
  ['MOCK_QUOTA', {}, failedAs('rate_limit', 'rate limit')],
  ['MOCK_OK', { model: 'anthropic/no-such' }, failedAs('model', '--model')],
])('%s with %j fails with its kind', async (prompt, more, failure) => {
  expect(await (await opencode()).run(prompt, {}, more)).toMatchObject(failure);
});

test('a session that it does not know is started afresh', async () => {
  const job = await (await opencode()).run('MOCK_OK', {}, { sessionId: 'ses_unknown' });
  expect(job).toMatchObject({ result: 'done', warnings: [expect.stringContaining('does not know the session')] });
});
