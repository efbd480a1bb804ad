// The real Codex in its two-way mode, as the runner drives it for a job with `ask`.
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { liveProcesses } from '../../src/runner/process/process-table.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { failedAs, workshop } from '../runner/attempt/workshop.ts';
import { scratchFolders } from '../runner/scratch.ts';
import { answer, answerTo, message, openQuestion, say, untilOutput } from '../runner/talk/person.ts';
import { installRealClis, put, realCliEnvironment } from './real-clis.ts';

beforeAll(installRealClis);

const call = (tool, input) => `MOCK_CALL ${tool} ${JSON.stringify(input)}`;
const escalated = (cmd, more = {}) =>
  call('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'May I?', ...more });
/** Codex keeps `.git` read-only, so only an approval gets a write through. */
const WRITE = 'echo made > .git/made';

async function codex(variables = {}) {
  const mock = await startMockModelApi();
  onTestFinished(mock.close);
  const { user } = scratchFolders('user');
  const shop = workshop({ ...realCliEnvironment(user, mock.url), ...variables });
  const start = (prompt, payload = {}, more = {}) =>
    shop.start(prompt, { backend: 'codex', ask: true, ...payload }, more);
  return {
    ...shop,
    mock,
    start,
    config: join(user, '.codex/config.toml'),
    run: (...args) => start(...args).result,
    has: (name) => existsSync(join(shop.app, name)),
    servers: () =>
      liveProcesses().filter(
        (entry) => entry.environment().includes(`HOME=${user}\0`) && entry.environment().includes('BIFROST_JOB_ID'),
      ),
  };
}

test('a message joins the turn once, and a cancel leaves no process', async () => {
  const { start, mock, servers } = await codex();
  const lease = start(escalated('true'));
  // The turn stands still at its request, with the session open.
  await openQuestion(lease);
  say(lease, message(1, 'Use tabs. MOCK_HANG'));
  await answer(lease);
  await expect.poll(() => mock.requests.at(-1).prompts).toEqual([expect.any(String), expect.stringContaining('tabs')]);
  await expect.poll(() => lease.job.heard).toBe(1);
  expect(await lease.stop()).toMatchObject({ result: 'handed_back' });
  expect(servers()).toEqual([]);
});

test('a command is shown as it would run, and runs once it is allowed', async () => {
  const { start, has } = await codex();
  const lease = start(escalated(WRITE));
  expect(await openQuestion(lease)).toMatchObject({ text: `${WRITE}\n\nIt would run outside Codex's sandbox.` });
  expect(has('.git/made')).toBe(false);
  await answer(lease);
  expect(await lease.result).toMatchObject({ result: 'done', warnings: [], usage: { inputTokens: 240 } });
  expect(has('.git/made')).toBe(true);
});

test('the reason for a denial reaches the model together with the refusal', async () => {
  const { start, has, mock } = await codex();
  const lease = start(escalated(WRITE));
  await answer(lease, { allow: false, text: 'Leave git alone.' });
  expect(await lease.result).toMatchObject({ result: 'done', warnings: [] });
  expect(mock.requests[1]).toMatchObject({
    hasToolResult: true,
    prompts: [expect.any(String), expect.stringContaining('Leave git alone.')],
  });
  expect(has('.git/made')).toBe(false);
});

test("a patch is shown with its lines, and one of the runner's own files is put to nobody", async () => {
  const { start, run, has, home } = await codex();
  const adding = (file) =>
    call('exec_command', {
      cmd: `apply_patch <<'E'\n*** Begin Patch\n*** Add File: ${file}\n+hello\n*** End Patch\nE`,
    });
  const lease = start(adding('.git/patched'));
  expect(await answer(lease)).toMatchObject({ tool: 'apply_patch', text: expect.stringMatching(/patched.*hello/s) });
  expect(await lease.result).toMatchObject({ result: 'done', warnings: [] });
  expect(has('.git/patched')).toBe(true);

  const refused = await run(escalated(`touch ${home}/roots.json`));
  expect(refused).toMatchObject(failedAs('permission', /runner's own/));
  expect([refused.question, existsSync(join(home, 'roots.json'))]).toEqual([undefined, false]);
});

test("an MCP server's tool is asked for with its arguments", async () => {
  const { start, has, config } = await codex();
  const server = JSON.stringify(join(import.meta.dirname, 'mcp-server.mjs'));
  appendFileSync(config, `mcp_servers.mine = { command = "node", args = [${server}], required = true }`);
  const lease = start(call('mcp__mine/touch', { why: 'so' }));
  expect(await answer(lease)).toMatchObject({ tool: 'mine.touch', text: '{"why":"so"}' });
  expect([(await lease.result).result, has('touched')]).toEqual(['done', true]);
});

test('a question keeps the job open although Codex has finished, and the answer goes into the same session', async () => {
  const { start, mock } = await codex();
  const lease = start(call('request_user_input_async', { questions: [{ title: 'Tabs?', options: ['Yes', 'No'] }] }));
  await untilOutput(lease, 'text', 'The tool call is finished.');
  expect(await answer(lease, { text: 'Never.' })).toMatchObject({ text: 'Tabs?', options: ['Yes', 'No'] });
  expect(await lease.result).toMatchObject({ result: 'done', lastMessage: 'Earlier user turns: 1' });
  expect(mock.requests.at(-1).prompts.at(-1)).toContain('Never.');
});

test("the tool for questions that an owner's settings switch on gets its answer", async () => {
  const { start, mock, config } = await codex();
  put(config, readFileSync(config, 'utf8').replace('plugins = false', '$&, default_mode_request_user_input = true'));
  const options = ['Yes', 'No'].map((label) => ({ label, description: label }));
  const lease = start(
    call('request_user_input', { questions: [{ id: 'a', header: 'A', question: 'Tabs?', options }] }),
  );
  expect(await answer(lease, { text: 'Never.' })).toMatchObject({ text: 'Tabs?', options: ['Yes', 'No'] });
  expect((await lease.result).result).toBe('done');
  expect(JSON.stringify(mock.requests.at(-1).body)).toContain('Never.');
});

test('a parked job resumes its session with the answer, and is not asked again', async () => {
  const { run, has, servers } = await codex({ BIFROST_PARK_SECONDS: '1' });
  const parked = await run(escalated(WRITE));
  expect(parked).toMatchObject({ result: 'handed_back', parked: true });
  expect(servers()).toEqual([]);
  // The mock makes the call again only if the newest prompt names it.
  const talk = { messages: [], answer: answerTo(parked.question, { text: escalated(WRITE) }) };
  expect(await parked.again({ talk })).toMatchObject({ result: 'done', sessionId: parked.sessionId, question: null });
  expect(has('.git/made')).toBe(true);
});

test('a resumed session has the limits and the folder of the new job, in either mode, and its own usage', async () => {
  const { run, has, base, config } = await codex({ BIFROST_PERMISSIONS: 'full' });
  const { sessionId } = await run('MOCK_OK');
  for (const ask of [true, false])
    expect(await run('MOCK_TOOL', { permissions: 'read', ask }, { sessionId })).toMatchObject({
      errorKind: 'permission',
    });
  put(join(base, 'other/keep'), '');
  const moved = await run('MOCK_TOOL', { permissions: 'edit', cwd: join(base, 'other') }, { sessionId });
  expect(moved).toMatchObject({ result: 'done', sessionId, usage: { inputTokens: 240, outputTokens: 60 } });
  expect([has('mock-output.txt'), has('../other/mock-output.txt')]).toEqual([false, true]);
  await run('MOCK_OK', { permissions: 'edit' }, { sessionId });
  expect(readFileSync(config, 'utf8')).not.toContain('trust_level');
});

test.each([
  ['QUOTA', 'rate_limit'],
  ['RETRYAFTER', 'rate_limit'],
  ['AUTH', 'auth'],
  ['BILLING', 'billing'],
  ['NOMODEL', 'model'],
  ['OVERLOAD', 'overloaded'],
])('%s reads as %s, just as without ask', async (scenario, errorKind) => {
  const { run, config } = await codex();
  // With a retry left, it would wait for the hour that the header names.
  const retries = `request_max_retries = 0, stream_max_retries = ${scenario === 'RETRYAFTER' ? 0 : 1}`;
  put(config, readFileSync(config, 'utf8').replace('wire_api', `${retries}, $&`));
  const read = async (ask) => {
    const { errorKind, error, resetAt, untouched } = await run(`MOCK_${scenario}`, { ask });
    return { errorKind, untouched, error: error.replace(/job\d|\d+:\d+.*/g, ''), hasReset: resetAt !== undefined };
  };
  const asking = await read(true);
  expect(asking).toMatchObject({ errorKind });
  expect(asking).toEqual(await read(false));
});

test("in the job's sandbox a command needs no approval, and a question is still put", async () => {
  const { start, has } = await codex();
  const lease = start(call('request_user_input_async', { questions: [{ title: 'Go?' }] }), { sandbox: true });
  await untilOutput(lease, 'text', 'The tool call is finished.');
  await answer(lease, { text: 'MOCK_TOOL' });
  expect(await lease.result).toMatchObject({ result: 'done', work: { sandboxed: true } });
  expect(has('mock-output.txt')).toBe(true);
});

test('a server that dies with a request open fails the job and withdraws the request', async () => {
  const { start, servers } = await codex();
  const lease = start(escalated(WRITE));
  await openQuestion(lease);
  for (const { pid } of servers()) process.kill(pid, 'SIGKILL');
  expect(await lease.result).toMatchObject({ ...failedAs('agent', /SIGKILL/), question: null });
});

test('CODEX_API_KEY logs it in as it does `codex exec`, and is not stored', async () => {
  const keys = [];
  const api = createServer((request, response) => {
    keys.push(request.headers.authorization);
    response.writeHead(request.headers.upgrade ? 426 : 400).end('{}');
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void api.close());
  const url = `http://127.0.0.1:${api.address().port}`;
  const { run, config } = await codex({ CODEX_API_KEY: 'made-up-codex-key', BIFROST_PASS_ENV: 'CODEX_API_KEY' });
  const urls = `openai_base_url = "${url}/v1"\nchatgpt_base_url = "${url}"`;
  put(config, readFileSync(config, 'utf8').replace('model_provider = "mock"', urls));
  await run('MOCK_OK');
  expect(keys).toContain('Bearer made-up-codex-key');
  expect(existsSync(join(config, '../auth.json'))).toBe(false);
});
