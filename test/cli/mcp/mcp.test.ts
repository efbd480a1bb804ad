import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { PROGRAM, until } from '../../e2e/harness.ts';
import { FAKE_TWO_WAY_CLI } from '../../fakes/fake-agents.ts';
import { gitRepository } from '../../fakes/git-repository.ts';
import { ownSandbox, sandboxWithUp } from '../sandbox.ts';

const sandbox = sandboxWithUp({ env: { CLAUDE_PATH: FAKE_TWO_WAY_CLI } });
const faults = [];
let agent: Client;

async function connectTo({ agents, folder }, env = {}) {
  const client = new Client({ name: 'test', version: '1' });
  client.onerror = (error) => faults.push(error);
  const server = {
    command: process.execPath,
    args: [PROGRAM, 'mcp'],
    cwd: folder,
    env: { ...agents.environment, ...env },
  };
  await client.connect(new StdioClientTransport(server));
  return client;
}

beforeAll(async () => {
  agent = await connectTo(sandbox);
});
afterAll(async () => {
  await agent.close();
  expect(faults, 'what the client could not read').toEqual([]);
});

async function attempt(name, input, client = agent) {
  const { content, isError = false } = await client.callTool({ name, arguments: input });
  return { text: content[0].text, isError };
}

async function use(name, input) {
  const { text, isError } = await attempt(name, input);
  expect(isError, text).toBe(false);
  return JSON.parse(text);
}

const ended = ({ id }) => use('watch_job', { id, waitSeconds: 50 });

test('it lists its tools, and marks those that only read', async () => {
  const { tools } = await agent.listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint ?? false])).toEqual([
    ['submit_job', false],
    ['watch_job', true],
    ['follow_up_job', false],
    ['cancel_job', false],
    ['list_jobs', true],
    ['why_job', true],
    ['read_artifact', true],
    ['list_changes', true],
    ['show_change', true],
    ['comment_on_change', false],
    ['revise_change', false],
    ['message_job', false],
    ['answer_question', false],
    ['read_inbox', true],
  ]);
  expect(tools[0].inputSchema.required).toEqual(['prompt']);
});

test("a job works in the server's folder, and a follow-up goes on in its session", async () => {
  const job = await use('submit_job', { prompt: '@say Hello', idempotencyKey: 'hello' });
  expect(await ended(job)).toMatchObject({ ended: true, status: 'done', result: 'Hello' });
  expect(sandbox.agents.calls().at(-1).cwd).toBe(sandbox.folder);
  expect((await use('submit_job', { prompt: '@say Hello', idempotencyKey: 'hello' })).id).toBe(job.id);
  const next = await use('follow_up_job', { id: job.id.slice(0, 8), prompt: 'And now?' });
  expect((await ended(next)).result).toBe('Earlier user turns: 1');
});

test('a watch that runs out of time gives the output so far, and the next only what is new', async () => {
  const gate = join(sandbox.root, 'gate');
  const { id } = await use('submit_job', { prompt: `@say First\n@wait ${gate}\n@say Second` });
  await expect.poll(() => sandbox.up.client.jobs.log(id)).toContain('First');
  const first = await use('watch_job', { id, waitSeconds: 2 });
  expect(first).toMatchObject({ ended: false, status: 'running', log: expect.stringContaining('First') });
  writeFileSync(gate, '');
  const { log } = await use('watch_job', { id, waitSeconds: 50, cursor: first.cursor });
  expect(log.trim()).toBe('Second');
});

test('a flood of output comes back short, with its end and without escape sequences', async () => {
  const { id } = await use('submit_job', { backend: 'shell', prompt: "seq 300000; printf '\\033[31mThe end\\033[0m'" });
  const { text } = await attempt('watch_job', { id, waitSeconds: 50 });
  expect(text.length).toBeLessThan(30_000);
  const { log, result, charactersLeftOut } = JSON.parse(text);
  for (const part of [log, result]) expect(part).toMatch(/300000\nThe end\n?$/);
  expect(charactersLeftOut).toBeGreaterThan(1_000_000);
});

test('a waiting job says why, is listed, and can be cancelled', async () => {
  const { id, why } = await use('submit_job', { prompt: 'Later', title: 'For the desktop', runner: 'desktop' });
  expect(why.summary).toContain('desktop');
  expect(await use('why_job', { id })).toEqual(why);
  expect(await use('list_jobs', { status: ['pending'], search: 'desktop' })).toMatchObject({ jobs: [{ id }] });
  expect(await use('cancel_job', { id })).toMatchObject({ status: 'cancelled' });
});

test("a refusal is a tool's error that names the cause", async () => {
  for (const [name, input, words] of [
    ['watch_job', { id: 'ffffffff' }, 'No job has the id "ffffffff"'],
    ['submit_job', { prompt: 'Hi', scheduledAt: 'tonight' }, 'ISO 8601'],
    ['submit_job', { prompt: 'Hi', folder: '/x' }, 'folder'],
    ['list_jobs', { limit: 5000 }, 'limit'],
  ]) {
    expect(await attempt(name, input)).toEqual({ isError: true, text: expect.stringContaining(words) });
  }
});

test('it starts while the plane is down, says so, and works once the plane is back', async () => {
  const other = ownSandbox();
  const plane = await other.serve();
  await plane.stop();
  const client = await connectTo(other);
  onTestFinished(() => client.close());
  expect(await attempt('list_jobs', {}, client)).toEqual({
    isError: true,
    text: expect.stringContaining('Cannot reach'),
  });
  await plane.restart();
  expect(await attempt('list_jobs', {}, client)).toEqual({ isError: false, text: '{"jobs":[],"nextCursor":null}' });
});

test('it prints only the protocol, and ends with its input', async () => {
  const { exitCode, stdout } = await sandbox.bifrost(['mcp'], { stdin: '{"jsonrpc":"2.0","id":1,"method":"ping"}\n' });
  expect([exitCode, JSON.parse(stdout)]).toEqual([0, { jsonrpc: '2.0', id: 1, result: {} }]);
});

test('an agent reads a change, comments and has it revised, but can land nothing', async () => {
  const { folder: cwd, filesOf } = gitRepository(join(sandbox.folder, 'repo'), { 'a.txt': '' });
  const { changeId: id } = await ended(await use('submit_job', { prompt: '@write b.txt Hello', cwd, worktree: true }));
  expect((await use('list_changes', {})).changes).toMatchObject([{ id, state: 'open', target: 'main' }]);
  await use('comment_on_change', { id, path: 'b.txt', line: 1, body: 'Greet the world' });
  expect(await use('show_change', { id })).toMatchObject({
    patch: expect.stringContaining('+Hello'),
    comments: [{ body: 'Greet the world' }],
  });
  expect(await ended(await use('revise_change', { id }))).toMatchObject({ status: 'done', changeId: id });

  expect((await attempt('submit_job', { prompt: 'Go', cwd, worktree: { land: true } })).isError).toBe(true);
  const landsItself = await sandbox.json(['submit', '@say Nothing', '--cwd', cwd, '--land', '--follow']);
  expect(await attempt('follow_up_job', { id: landsItself.id, prompt: '@write c.txt' })).toEqual({
    isError: true,
    text: expect.stringContaining('only a person'),
  });
  expect(filesOf('main')).toEqual(['a.txt']);
});

test('an agent steers a job and answers its question, but can give no permission', async () => {
  const { id } = await use('submit_job', { prompt: '@question Which?|Red|Blue\n@ask true', ask: true });
  const asked = (kind) =>
    until(kind, async () => {
      const { question } = await use('watch_job', { id, waitSeconds: 1 });
      return question?.kind === kind && question.id;
    });
  const questionId = await asked('question');
  expect((await use('read_inbox', {})).items[0]).toMatchObject({ kind: 'question', id, questionId, text: 'Which?' });
  const itself = await connectTo(sandbox, { BIFROST_JOB_ID: id });
  onTestFinished(() => itself.close());
  expect((await attempt('answer_question', { id, questionId, text: 'Red' }, itself)).text).toContain('its own');
  await use('answer_question', { id, questionId, text: 'Blue' });

  const request = { id, questionId: await asked('permission'), text: 'Yes' };
  expect(await attempt('answer_question', request)).toEqual({
    isError: true,
    text: expect.stringContaining('a person'),
  });
  expect(await use('message_job', { id, text: 'Be brief' })).toMatchObject({ seq: 1 });
  await use('cancel_job', { id });
});
