// The real Claude Code with its input open, through whole attempts.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'glob';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { readRecord } from '../../src/runner/process/orphans.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { failedAs, workshop } from '../runner/attempt/workshop.ts';
import { scratchFolders } from '../runner/scratch.ts';
import { answer, answerTo, message, openQuestion, say, textsOf, untilOutput } from '../runner/talk/person.ts';
import { installRealClis, MODELS, realCliEnvironment } from './real-clis.ts';

beforeAll(installRealClis);

const ASK = { ask: true };
const append = (word) => `node -e "fs.appendFileSync('log', '${word}')"`;
const call = (tool, input) => `MOCK_CALL ${tool} ${JSON.stringify(input)}`;
const WAIT = `node -e "setInterval(() => fs.existsSync('go') && process.exit(), 20)"`;

const sessionFiles = (home) =>
  globSync(join(home, '.claude/projects/*/*.jsonl'))
    .map((file) => readFileSync(file, 'utf8'))
    .join('');

/** The real one, but for the version that it gives. */
function posingAsOld(program, folder) {
  const script = `#!/bin/sh\n[ "$1" = --version ] && echo 1.0.0 || exec '${program}' "$@"\n`;
  writeFileSync(join(folder, 'claude'), script, { mode: 0o755 });
  return join(folder, 'claude');
}

async function claude(variables = {}, { isOld = false } = {}) {
  const mock = await startMockModelApi();
  onTestFinished(mock.close);
  const { user } = scratchFolders('user');
  const environment = { ...realCliEnvironment(user, mock.url), ...variables };
  if (isOld) environment.CLAUDE_PATH = posingAsOld(environment.CLAUDE_PATH, user);
  const shop = workshop(environment);
  shop.repo.write({ 'wait.sh': `#!/bin/sh\n${WAIT}\n` });
  const start = (prompt, payload = {}) => shop.start(prompt, payload, { model: MODELS.claude });
  const log = join(shop.app, 'log');
  return {
    ...{ shop, mock, start },
    run: (prompt, payload = {}) => start(prompt, payload).result,
    go: () => writeFileSync(join(shop.app, 'go'), ''),
    log: () => (existsSync(log) ? readFileSync(log, 'utf8') : ''),
    untilQueued: (text) => expect.poll(() => sessionFiles(user)).toContain(text),
    timesTold: (text) => JSON.stringify(mock.requests.at(-1).body.messages).split(text).length - 1,
    tools: () => mock.requests.at(-1).body.tools.map(({ name }) => name),
  };
}

test('a message joins the turn after the running tool, and is not told again to a runner that missed that', async () => {
  const { start, go, timesTold, tools, untilQueued } = await claude();
  const lease = start(`MOCK_RUN ${WAIT}`, { allow: [WAIT] });
  await untilOutput(lease, 'tool', 'setInterval');
  const tabs = message(1, 'Use tabs.');
  say(lease, tabs);
  await untilQueued(tabs.text);
  expect(lease.job.heard).toBeUndefined();
  go();
  const job = await lease.result;
  expect(job).toMatchObject({ result: 'done', heard: 1, warnings: [], usage: { inputTokens: 240 } });
  expect(timesTold(tabs.text)).toBe(1);
  expect(tools()).not.toContain('AskUserQuestion');

  const again = await job.again({ talk: { messages: [tabs, message(2, 'Be brief.')] } });
  expect([again.result, again.heard, timesTold(tabs.text), timesTold('Be brief.')]).toEqual(['done', 2, 1, 1]);
});

test('a message that was only queued when the agent was stopped is told at the next start', async () => {
  const { start, timesTold, untilQueued } = await claude();
  const lease = start(`MOCK_RUN ${WAIT}`, { allow: [WAIT] });
  await untilOutput(lease, 'tool', 'setInterval');
  const tabs = message(1, 'Use tabs.');
  say(lease, tabs);
  await untilQueued(tabs.text);
  const stopped = await lease.stop();
  expect(stopped.result).toBe('handed_back');
  const job = await stopped.again({ talk: { messages: [tabs] } });
  expect([job.result, job.heard, timesTold(tabs.text)]).toEqual(['done', 1, 1]);
});

test('a message whose turn meets a limit is not told again after it', async () => {
  const { start, timesTold } = await claude();
  const lease = start(`MOCK_TOOLQUOTA`);
  const tabs = message(1, 'Use tabs.');
  say(lease, tabs);
  const limited = await lease.result;
  expect(limited).toMatchObject({ errorKind: 'rate_limit', resetAt: expect.any(Number) });
  const job = await limited.again({ talk: { messages: [tabs] } });
  expect([job.result, job.sessionId, timesTold(tabs.text)]).toEqual(['done', limited.sessionId, 1]);
});

test('one that is too old for the mode gets a message after its turn, and the job says so', async () => {
  const { start, go, timesTold } = await claude({}, { isOld: true });
  const lease = start(`MOCK_RUN ./wait.sh`, { allow: ['./wait.sh'] });
  await untilOutput(lease, 'tool', 'wait.sh');
  say(lease, message(1, 'Use tabs.'));
  go();
  const job = await lease.result;
  expect(job).toMatchObject({ result: 'done', heard: 1, warnings: [expect.stringContaining('only between turns')] });
  expect([timesTold('Use tabs.'), timesTold('MOCK_RUN')]).toEqual([1, 1]);
});

test('it runs a command once that is allowed, and reads why another is denied', async () => {
  const { start, log, timesTold } = await claude();
  const lease = start(`MOCK_RUN ${append('a')}`, ASK);
  expect(await openQuestion(lease)).toMatchObject({ kind: 'permission', tool: 'Bash', text: append('a') });
  expect(log()).toBe('');
  await answer(lease);
  const allowed = await lease.result;
  expect([allowed.result, allowed.warnings, log()]).toEqual(['done', [], 'a']);

  const second = start(`MOCK_RUN ${append('b')}`, ASK);
  await answer(second, { allow: false, text: 'Not on Fridays.' });
  expect(await second.result).toMatchObject({ result: 'done', warnings: [] });
  expect([log(), timesTold('Not on Fridays.')]).toEqual(['a', 1]);
});

test.each(['read', 'full'])('under %s it asks questions with its own tool', async (permissions) => {
  const { start, timesTold, tools } = await claude({ BIFROST_PERMISSIONS: permissions });
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `All in ${label}` }));
  const questions = ['Which colour?', 'And inside?'].map((question) => ({ question, header: 'Colour', options }));
  const lease = start(call('AskUserQuestion', { questions }), ASK);
  expect(await answer(lease, { text: 'Mauve' })).toMatchObject({
    kind: 'question',
    text: 'Which colour?\n- Red: All in Red\n- Blue: All in Blue',
    options: ['Red', 'Blue'],
  });
  await answer(lease, { text: 'Ochre' });
  expect(await lease.result).toMatchObject({ result: 'done', warnings: [] });
  expect([timesTold('Mauve'), timesTold('Ochre')]).toEqual([1, 1]);
  expect(tools().filter((name) => /PlanMode/.test(name) || (permissions === 'read' && name === 'Bash'))).toEqual([]);
});

test('parked, it resumes its session with the answer, and the command runs with no second question', async () => {
  const { run, log, mock } = await claude({ BIFROST_PARK_SECONDS: '0' });
  const prompt = `MOCK_RUN ${append('a')}`;
  const parked = await run(prompt, ASK);
  expect(parked).toMatchObject({ parked: true, question: { text: append('a') }, warnings: [] });
  expect([parked.usage.inputTokens, textsOf(parked, 'tool_result'), log()]).toEqual([120, [], '']);

  // The mock does only what the newest prompt spells out.
  const job = await parked.again({ talk: { messages: [], answer: answerTo(parked.question, { text: prompt }) } });
  expect(job).toMatchObject({ result: 'done', sessionId: parked.sessionId, question: null, warnings: [] });
  expect([log(), mock.requests.at(-1).prompts[0]]).toEqual(['a', expect.stringContaining(prompt)]);
});

test("nobody is asked about the runner's own files, or a file outside its roots", async () => {
  const { run, shop } = await claude();
  const outside = join(scratchFolders().base, 'outside');
  for (const prompt of [`MOCK_RUN node -e "fs.mkdirSync('${shop.home}/new')"`, `MOCK_TOOL ${outside}`]) {
    const job = await run(prompt, ASK);
    expect([job.errorKind, job.question, job.warnings.length]).toEqual(['permission', undefined, 1]);
  }
  expect([join(shop.home, 'new'), outside].filter(existsSync)).toEqual([]);
});

test('a command that it was denied runs in a follow-up that allows it, however it is put together', async () => {
  const { run, log, shop } = await claude();
  const prompt = `MOCK_RUN cd . && ${append('a')} 2>&1 | tee out`;
  const job = await run(prompt);
  expect([job.errorKind, job.work.denied]).toEqual(['permission', [prompt.slice('MOCK_RUN '.length)]]);
  expect(await job.followUp(prompt, { allow: job.work.denied })).toMatchObject({ result: 'done', warnings: [] });
  expect([log(), existsSync(join(shop.app, 'out'))]).toEqual(['a', true]);
});

test('it can still ask after it has waited for background work', async () => {
  const { start, log } = await claude();
  const lease = start(call('Bash', { command: WAIT, run_in_background: true }), { ...ASK, allow: [WAIT] });
  await untilOutput(lease, 'note', 'Waiting for');
  say(lease, message(1, `MOCK_RUN ${append('a')}`));
  await answer(lease);
  await expect.poll(log).toBe('a');
  await lease.stop();
});

test.each([
  ['MOCK_QUOTA', 'rate_limit'],
  ['MOCK_AUTH', 'auth'],
  ['MOCK_BILLING', 'billing'],
  ['MOCK_OVERLOAD', 'overloaded'],
  ['MOCK_NOMODEL', 'model'],
  [`MOCK_RUN ${append('a')}`, 'permission'],
])('%s ends a job as %s, in the same words with its input open or closed', async (prompt, errorKind) => {
  const variables = { CLAUDE_CODE_MAX_RETRIES: '0' };
  const [open, closed] = [await claude(variables), await claude(variables, { isOld: true })];
  // Times and ids differ, and Claude itself names its flag only when its input is closed.
  const reading = ({ errorKind, error, resetAt, warnings, usage }) =>
    JSON.stringify({ errorKind, error, resetAt, warnings, usage })
      .replace(/\d+(:\d+)?([ap]m)?/g, '0')
      .replace(' Run --model to pick a different model.', '');
  const expected = await closed.run(prompt);
  expect(expected.errorKind).toBe(errorKind);
  const payloads = errorKind === 'permission' ? [{}] : [{}, ASK];
  for (const payload of payloads) {
    const job = await open.run(prompt, payload);
    expect([reading(job), job.exitCode]).toEqual([reading(expected), expected.exitCode]);
  }
});

test('killed in a request, it fails with no question left open', async () => {
  const { start, shop } = await claude();
  const lease = start(`MOCK_RUN ${append('a')}`, ASK);
  await openQuestion(lease);
  const [tree] = globSync(join(shop.home, 'runner/trees/*'));
  process.kill(readRecord(tree).leader.pid, 'SIGKILL');
  expect(await lease.result).toMatchObject({ ...failedAs('agent', /SIGKILL/), question: null });
});
