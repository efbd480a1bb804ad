// The small install is bundled in another way than the full one, so each of its larger libraries is used here once.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectError } from '../cli/sandbox.ts';
import { createSandbox, type RunnerProcess } from '../e2e/harness.ts';
import { FAKE_CLI } from '../fakes/fake-agents.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { installSmall } from './installed.ts';

const sandbox = createSandbox();
const repo = gitRepository(sandbox.folder, { 'README.md': 'Hello\n' });
let small: Awaited<ReturnType<typeof installSmall>>;
let runner: RunnerProcess;

beforeAll(async () => {
  const [{ url, token }, installed] = await Promise.all([sandbox.serve(), installSmall(sandbox)]);
  const own = { BIFROST_HOME: sandbox.newFolder('home'), BIFROST_URL: url, BIFROST_TOKEN: token, BIFROST_SHELL: '1' };
  small = { ...installed, env: { ...installed.env, ...own } };
  runner = await sandbox.runner(small);
});
afterAll(sandbox.close);

const json = (...args) => sandbox.json(args, small);

test('it takes under 40 MB', () => {
  expect(small.megabytes).toBeLessThan(40);
});

test('it does a job in a worktree, over its socket, and lands it', async () => {
  const job = await json('submit', '@write made 1', '--worktree', '--verify', 'test -e made', '--follow');
  expect(job).toMatchObject({ status: 'done', verification: { passed: true } });
  expect(await sandbox.bifrost(['land', job.id, '--wait'], small)).toMatchObject({ exitCode: 0 });
  expect(repo.filesOf('main')).toContain('made');
  expect(runner.log().filter(({ level }) => level !== 'info')).toEqual([]);
});

test('it confines a job', async () => {
  const line = `touch inside && ! touch ${sandbox.root}/outside`;
  const job = await json('submit', line, '--backend', 'shell', '--sandbox', '--follow');
  expect(job).toMatchObject({ status: 'done', sandboxed: true });
});

test('it drives an added agent', async () => {
  expect(await sandbox.bifrost(['agent', 'add', 'acme', '--', FAKE_CLI, 'acp'], small)).toMatchObject({ exitCode: 0 });
  const job = await json('submit', '@say Hello', '--backend', 'acme', '--follow');
  expect(job).toMatchObject({ status: 'done', lastMessage: 'Hello' });
});

test('it runs a process that is written in TypeScript', async () => {
  const task = "{ type: 'workflow', payload: { backend: 'shell', command: 'printf 42' } }";
  repo.write({
    'answer.ts': `export default async (_: unknown, ctx: any) => (await ctx.task('ask', ${task})).output;`,
  });
  const { runId } = await json('run:create', '--entry', 'answer.ts');
  expect(await json('run:status', runId, '--wait')).toMatchObject({ state: 'completed', output: '42' });
});

test('it reads a file of tasks and a time in words, and serves MCP', async () => {
  writeFileSync(join(sandbox.root, 'tasks.yaml'), '- prompt: Later on\n');
  const submit = ['submit', '--file', join(sandbox.root, 'tasks.yaml'), '--at', 'tomorrow 9am'];
  expect(await sandbox.bifrost(submit, small)).toMatchObject({ exitCode: 0 });
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...sandbox.agents.environment, ...small.env };
  await client.connect(new StdioClientTransport({ command: 'bifrost', args: ['mcp'], env, cwd: sandbox.folder }));
  const listed = await client.callTool({ name: 'list_jobs', arguments: {} }).finally(() => client.close());
  expect(JSON.stringify(listed)).toContain('Later on');
});

test('its help loads every command, and the doctor finds no fault', async () => {
  expect((await sandbox.bifrost(['--help'], small)).stdout).toContain('submit');
  const { checks } = await json('doctor');
  expect(checks.filter(({ ok }) => !ok)).toEqual([]);
  expect(JSON.stringify(checks)).toContain('small install');
});

test.each(['up', 'serve', 'deploy', 'service up --print'])('%s names what to install', async (command) => {
  expectError(await sandbox.bifrost(command.split(' '), small), 1, /small install.*npm ci && npm link/);
});
