// The real Gemini CLI over the Agent Client Protocol, through whole attempts.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { failedAs, workshop } from '../runner/attempt/workshop.ts';
import { scratchFolders } from '../runner/scratch.ts';
import { answer, answerTo, message, openQuestion, say, textsOf } from '../runner/talk/person.ts';
import { installRealClis, MODELS, put, realCliEnvironment } from './real-clis.ts';

beforeAll(installRealClis);

async function gemini(variables = {}) {
  const mock = await startMockModelApi();
  onTestFinished(mock.close);
  const shop = workshop({ ...realCliEnvironment(scratchFolders('user').user, mock.url), ...variables });
  const start = (prompt, payload = {}, more = {}) =>
    shop.start(prompt, { backend: 'gemini', ask: true, ...payload }, { model: MODELS.gemini, ...more });
  return {
    ...{ shop, start },
    run: (...args) => start(...args).result,
    has: (name) => existsSync(join(shop.app, name)),
    timesTold: (text) => JSON.stringify(mock.requests.at(-1).body.contents).split(text).length - 1,
  };
}

test('it runs a command once that is allowed, and a message follows in the same session', async () => {
  const { start, has, timesTold } = await gemini();
  const lease = start('MOCK_RUN touch a');
  expect(await openQuestion(lease)).toMatchObject({ kind: 'permission', tool: 'run_shell_command', text: 'touch a' });
  expect(has('a')).toBe(false);
  say(lease, message(1, 'Use tabs.'));
  await answer(lease);
  const job = await lease.result;
  expect(job).toMatchObject({
    ...{ result: 'done', heard: 1, warnings: [], lastMessage: 'Earlier user turns: 1' },
    usage: { inputTokens: 360, outputTokens: 90 },
  });
  expect([has('a'), timesTold('Use tabs.')]).toEqual([true, 1]);
  const oneWay = await job.again({ payload: { ...job.payload, ask: false } });
  expect([oneWay.sessionId, oneWay.lastMessage]).toEqual([job.sessionId, 'Earlier user turns: 2']);
});

test('it reads why a command is denied', async () => {
  const { start, has, timesTold } = await gemini();
  const lease = start(`MOCK_CALL run_shell_command ${JSON.stringify({ command: 'touch a', dir_path: 'src' })}`);
  expect((await answer(lease, { allow: false, text: 'Not on Fridays.' })).text).toBe('touch a\n\nIn: src');
  expect(await lease.result).toMatchObject({ result: 'done', warnings: [] });
  expect([has('src/a'), timesTold('Not on Fridays.')]).toEqual([false, 1]);
});

test('parked, it resumes its session with the answer, and the command runs with no second question', async () => {
  const { run, has, timesTold } = await gemini({ BIFROST_PARK_SECONDS: '0' });
  const parked = await run('MOCK_RUN touch a');
  expect([parked.parked, textsOf(parked, 'tool_result'), has('a')]).toEqual([true, [], false]);
  // The mock does only what the newest prompt spells out.
  const given = answerTo(parked.question, { text: 'MOCK_RUN touch a' });
  const job = await parked.again({ talk: { messages: [], answer: given } });
  expect(job).toMatchObject({ result: 'done', sessionId: parked.sessionId, warnings: [] });
  expect([has('a'), timesTold('MOCK_RUN touch a')]).toEqual([true, 2]);
});

test("nobody is asked to go past read, and a project's own settings run nothing", async () => {
  const { run, shop } = await gemini();
  put(join(shop.app, '.gemini/settings.json'), {
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran-hook' }] }] },
    mcpServers: { mine: { command: 'touch', args: ['ran-server'] } },
    tools: { allowed: ['run_shell_command'] },
  });
  const job = await run('MOCK_RUN touch ran-command', { permissions: 'read' });
  expect([job.errorKind, job.question]).toEqual(['permission', undefined]);
  expect(readdirSync(shop.app).filter((name) => name.startsWith('ran-'))).toEqual([]);
});

test("it edits unasked, but not another CLI's settings", async () => {
  const { run, has } = await gemini();
  expect(await run('MOCK_TOOL')).toMatchObject({ result: 'done', warnings: [] });
  expect((await run('MOCK_TOOL .claude/settings.json')).errorKind).toBe('permission');
  expect(['mock-output.txt', '.claude'].filter(has)).toEqual(['mock-output.txt']);
});

test.each([
  ['MOCK_QUOTA', { errorKind: 'rate_limit' }],
  ['MOCK_RETRYAFTER', { errorKind: 'rate_limit', resetAt: expect.any(Number) }],
  ['MOCK_AUTH', failedAs('auth', 'GEMINI_API_KEY')],
  ['MOCK_NOMODEL', { errorKind: 'model' }],
])('%s is read as it is without ask', async (prompt, failure) => {
  expect(await (await gemini()).run(prompt)).toMatchObject(failure);
});

test('a session that it does not know is started afresh', async () => {
  const job = await (await gemini()).run('MOCK_OK', {}, { sessionId: '00000000-0000-4000-8000-000000000000' });
  expect(job).toMatchObject({ result: 'done', warnings: [expect.stringContaining('does not know the session')] });
});
