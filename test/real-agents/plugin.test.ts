// The plugin in the real Claude Code, with a real plane.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shellWord } from '../../src/protocol/text.ts';
import { createSandbox, type PlaneProcess, PROGRAM } from '../e2e/harness.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { startReceiver } from '../fakes/receiver.ts';
import { installRealClis, realCliEnvironment } from './real-clis.ts';

const sandbox = createSandbox();
const bin = sandbox.newFolder('bin');
const mock = await startMockModelApi();
let plane: PlaneProcess;
let plugin: string;

beforeAll(async () => {
  await installRealClis();
  plane = await sandbox.serve();
  plugin = (await sandbox.json(['loop', 'plugin'])).path;
  writeFileSync(join(bin, 'bifrost'), `#!/bin/sh\nexec node ${shellWord(PROGRAM)} "$@"\n`, { mode: 0o755 });
});

afterAll(async () => {
  await sandbox.close();
  mock.close();
});

/**
 * The mock, with a script for the iterations. In each, the model writes a file if it `works`, and it gives the promise in
 * iteration `finishesIn`, with the code that the hooks have told it.
 */
async function scriptedModel({ works = false, finishesIn = 0 }) {
  let ended = 0;
  let hasWorked = false;
  return startReceiver(async (response, { path, body }) => {
    const request = JSON.parse(body || '{}');
    const isIteration = request.tools?.length > 0;
    if (isIteration) hasWorked = works && !hasWorked;
    if (isIteration && !hasWorked) ended += 1;
    const messages = [{ role: 'user', content: hasWorked ? `MOCK_TOOL iteration-${ended}.txt` : 'MOCK_OK' }];
    const answer = await fetch(mock.url + path, { method: 'POST', body: JSON.stringify({ ...request, messages }) });
    const promise = ended === finishesIn ? `<promise>${/completion code is (\w+)/.exec(body)?.[1]}</promise>` : '';
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
    response.end((await answer.text()).replace('Hello', promise || 'Hello'));
  });
}

function claude(model, args, { hasBifrost = true, env = {}, ...options } = {}) {
  const { CLAUDE_PATH, PATH, ...clean } = realCliEnvironment(join(sandbox.root, 'user'), model.url);
  return sandbox.bifrost(args, {
    program: [CLAUDE_PATH],
    env: { ...clean, PATH: hasBifrost ? `${bin}:${PATH}` : '/usr/bin:/bin', ...env },
    ...options,
  });
}

async function say(model, prompt, { name = 'app', args = [], ...options } = {}) {
  const cwd = sandbox.newFolder(name);
  const flags = ['-p', '--model', 'sonnet', '--permission-mode', 'acceptEdits', '--output-format', 'stream-json'];
  const { stdout } = await claude(model, [...flags, '--verbose', '--plugin-dir', plugin, ...args], {
    cwd,
    stdin: prompt,
    ...options,
  });
  const sessionId = /"session_id":"([^"]+)"/.exec(stdout)?.[1];
  return { stdout, sessionId, files: readdirSync(cwd), loop: () => plane.client.loops.get(sessionId) };
}

test('Claude Code finds the plugin valid, and installs it as the manual says', async () => {
  const env = { HOME: sandbox.newFolder('installer') };
  for (const args of [
    ['validate', plugin],
    ['marketplace', 'add', plugin],
    ['install', 'bifrost@bifrost'],
  ]) {
    expect(await claude(mock, ['plugin', ...args], { env })).toMatchObject({ exitCode: 0 });
  }
  expect((await claude(mock, ['plugin', 'list'], { env })).stdout).toMatch(/bifrost@bifrost.*enabled/s);
});

test('a loop that works goes on until the promise, past the 8 iterations at which Claude Code stops an idle one', async () => {
  const model = await scriptedModel({ works: true, finishesIn: 11 });
  const { stdout, files, loop } = await say(model, '/bifrost:babysit Write the files', { name: 'promise' });
  expect(await loop()).toMatchObject({ stopReason: 'promise', iterations: 11, task: 'Write the files' });
  expect(files).toHaveLength(11);
  expect(stdout).toContain('Claude has declared the task complete');
}, 300_000);

test('--max-iterations ends a loop, and the task reaches the plane as typed, through no shell', async () => {
  const task = `Fix "it's" $(touch a) \`touch b\` !\`touch c\`; touch d\nand $HOME`;
  const model = await scriptedModel({});
  const { stdout, files, loop } = await say(model, `/bifrost:babysit --max-iterations 2 ${task}`, { name: 'limit' });
  expect(await loop()).toMatchObject({ stopReason: 'max_iterations', iterations: 2, task });
  expect(files).toEqual([]);
  expect(stdout).toContain('that is its limit');
});

test('a resumed session is told of its loop, and /bifrost:cancel ends it without a call to the model', async () => {
  const model = await scriptedModel({});
  const { sessionId, loop } = await say(model, 'Hello');
  const { secret } = await plane.client.loops.start({ sessionId, task: 'Fix it', fingerprint: '' });
  model.received.length = 0;
  const { stdout } = await say(model, '/bifrost:cancel', { args: ['--resume', sessionId] });
  expect(stdout).toContain(`completion code is ${secret}`);
  expect((await loop()).stopReason).toBe('cancelled');
  expect(model.received.filter(({ body }) => body.includes('"messages"'))).toEqual([]);
});

test('without bifrost, Claude stops as usual, and the command says what is missing', async () => {
  const model = await scriptedModel({});
  expect((await say(model, 'Hello', { hasBifrost: false })).stdout).toMatch(/"num_turns":1\b/);
  const { stdout } = await say(model, '/bifrost:babysit Fix it', { hasBifrost: false });
  expect(stdout).toContain('The plugin needs the bifrost command on PATH');
});

test('if the plane goes down in a loop, Claude stops and the user is told', async () => {
  const model = await scriptedModel({});
  const { answer } = model;
  model.answer = async (response, received) => {
    if (received.body.includes('completion code')) await plane.stop();
    return answer(response, received);
  };
  const { stdout } = await say(model, '/bifrost:babysit Fix it');
  expect(stdout).toContain('A Bifrost loop cannot go on for now. Cannot reach the plane');
  expect(stdout).toMatch(/"num_turns":1\b/);
});
