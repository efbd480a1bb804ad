import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LIMITS } from '../../../src/protocol/limits.ts';
import { runTurn } from '../../../src/runner/agents/run-turn.ts';
import { isAlive } from '../../fakes/fake-agents.ts';
import { bench } from './bench.ts';

test("a script's stdout is its text byte for byte, and streams without a newline", async () => {
  const turn = bench().start(
    'shell',
    String.raw`echo oops >&2; printf ' a\r\n\ncaf\303'; sleep 0.1; printf '\251'; sleep 600`,
  );
  await expect.poll(turn.text).toBe(' a\r\n\ncafé');
  expect(turn.text('stderr')).toBe('oops\n');
  expect(await turn.stop()).toMatchObject({ result: 'stopped', lastMessage: ' a\r\n\ncafé' });
});

test.each([10, 500_000])('a command that reads stdin does not eat a script of %i bytes', async (bytes) => {
  const { run, stateFolder } = bench();
  expect(await run('shell', `\uFEFFcat\r\n#${'x'.repeat(bytes)}\r\necho end\r\n`)).toMatchObject({
    result: 'done',
    text: 'end\n',
  });
  expect(readdirSync(stateFolder, { recursive: true }).filter((name) => name.includes('/'))).toEqual([]);
});

test('a script can open its streams by their names, however many have run before it', async () => {
  const { run } = bench();
  for (let count = 0; count < 40; count++) {
    const turn = await run('shell', `cat /dev/stdin && echo ${count} | tee /dev/stderr > /dev/stdout`);
    expect(turn).toMatchObject({ result: 'done', text: `${count}\n` });
    expect(turn.outputs).toContainEqual({ type: 'stderr', text: `${count}\n` });
  }
});

test('a script runs on a machine whose folder for temporary files is gone', async () => {
  const { run, root } = bench();
  vi.stubEnv('TMPDIR', join(root, 'gone'));
  onTestFinished(() => void vi.unstubAllEnvs());
  for (let count = 0; count < 40; count++) expect((await run('shell', 'cat; echo hi')).text).toBe('hi\n');
});

test.runIf(process.platform === 'linux')('scripts leave no file open, whether or not they start', async () => {
  const { run, root } = bench();
  const open = () => readdirSync('/proc/self/fd').length;
  const before = open();
  for (let count = 0; count < 40; count++) {
    await Promise.all([
      run('shell', 'true'),
      run('shell', 'echo \0'),
      run('shell', 'true', { folder: join(root, 'gone') }),
    ]);
  }
  // Some pipes are kept ready.
  await expect.poll(open).toBeLessThan(before + 40);
});

test('a script that fails gives its code and its stderr, which is never read as a limit', async () => {
  const turn = await bench().run('shell', 'echo "429 Too Many Requests" >&2; exit 7');
  expect(turn).toMatchObject({ errorKind: 'agent', exitCode: 7, error: expect.stringMatching(/code 7.*429 Too/s) });
});

test('the time limit tells the last activity and how to go on', async () => {
  const { run, program } = bench();
  const call = { type: 'tool_use', tool_id: '1', tool_name: 'run_shell_command', parameters: { command: 'make all' } };
  const environment = { GEMINI_PATH: program(`#!/bin/sh\necho '${JSON.stringify(call)}'; sleep 600`) };
  const turn = await run('gemini', 'hi', {
    environment,
    timeoutMs: 1500,
    extraVariables: { BIFROST_JOB_ID: 'abcdef12-34' },
  });
  expect(turn).toMatchObject({
    errorKind: 'timeout',
    error: expect.stringMatching(/1.5s.*make all.*bifrost resume abcdef12$/),
  });
});

test('output holds off the inactivity limit, and silence reaches it', async () => {
  const turn = await bench().run('shell', 'for n in $(seq 20); do echo $n; sleep 0.1; done; sleep 600', {
    inactivityMs: 1500,
  });
  expect(turn).toMatchObject({ errorKind: 'inactivity', error: expect.stringContaining('wrote "20"') });
});

test('an agent that falls silent in a retry fails as the error that it was retrying', async () => {
  const { run, program } = bench();
  const cli = program('#!/bin/sh\necho "Attempt 1 failed: RESOURCE_EXHAUSTED" >&2; sleep 600');
  expect((await run('gemini', 'hi', { environment: { GEMINI_PATH: cli }, inactivityMs: 1500 })).errorKind).toBe(
    'rate_limit',
  );
});

test.each([
  ['ModelNotFoundError: gemini-9', 'model'],
  ['UNAUTHENTICATED', 'auth'],
  ['Error: something new', 'rate_limit'],
])("in Gemini's stderr, %s above a retryWithBackoff frame is %s", async (line, kind) => {
  const turn = await bench().run(
    'gemini',
    `@stderr ${line}\n@stderr at async retryWithBackoff (retry.js:1:1)\n@exit 1`,
  );
  expect(turn.errorKind).toBe(kind);
});

test("a retry that worked, and a tool's errors, are not the cause of a later failure", async () => {
  const prompt = '@retry 1\n@stderr Error executing tool web_fetch: status 429\n@say hello\n@fail something new';
  expect((await bench().run('gemini', prompt)).errorKind).toBe('agent');
});

test('children that ignore TERM or left the session are gone after a normal exit', async () => {
  const { run, fakes } = bench();
  expect((await run('claude', '@child\n@child detached\n@say bye')).result).toBe('done');
  expect(fakes.alive()).toEqual([]);
});

test('a child with an empty environment is gone too', async () => {
  const { text } = await bench().run('shell', 'env -i sleep 600 & echo $!; sleep 0.1');
  expect(Number(text)).toBeGreaterThan(0);
  expect(isAlive(Number(text))).toBe(false);
});

test('a CLI that claims success as it is stopped is not done', async () => {
  const { start, program } = bench();
  const onTerm = `succeed() { echo '{"type":"turn.completed"}'; exit; }; trap succeed TERM`;
  const cli = program(`#!/bin/sh\n${onTerm}\necho ready; while :; do sleep 0.05; done`);
  const turn = start('codex', 'hi', { environment: { CODEX_PATH: cli } });
  await expect.poll(() => turn.text('stderr')).toBe('ready\n');
  expect((await turn.stop()).result).toBe('stopped');
});

test('a stop sends TERM first, and KILL to what ignores it', async () => {
  const turn = bench().start('shell', 'trap "echo term" TERM; echo $$; while :; do sleep 0.05; done');
  await expect.poll(turn.text).toMatch(/\n/);
  const [pid, said] = (await turn.stop()).text.split('\n');
  expect([isAlive(Number(pid)), said]).toEqual([false, 'term']);
});

test.each([
  [50, 'text'],
  [70, 'note'],
])('a line of %i MB comes out as %s, and the result after it is read', async (megabytes, type) => {
  const { run, program } = bench();
  const cli = program(`#!/bin/sh
printf '{"type":"item.completed","item":{"type":"agent_message","text":"'
head -c ${megabytes}000000 /dev/zero | tr '\\0' x
printf '"}}\\n{"type":"turn.completed"}'`);
  const turn = await run('codex', 'hi', { environment: { CODEX_PATH: cli } });
  expect([turn.result, turn.outputs[0].type]).toEqual(['done', type]);
  expect(turn.lastMessage.length).toBeLessThanOrEqual(LIMITS.outputChars);
  expect(turn.outputs.every(({ text }) => text.length <= LIMITS.chunkChars)).toBe(true);
});

test('long text is never split inside a character', async () => {
  const text = `a${'😀'.repeat(20_000)}`;
  const turn = await bench().run('claude', `@say ${text}`);
  expect(turn.text).toBe(text);
  expect(turn.outputs.every((output) => output.text.isWellFormed())).toBe(true);
});

test('a turn that cannot start says why', async () => {
  const { run, program, folder, root } = bench();
  const crlf = await run('claude', 'hi', { environment: { CLAUDE_PATH: program('#!/bin/sh\r\n') } });
  expect(crlf).toMatchObject({ errorKind: 'spawn', error: expect.stringMatching(/CRLF.*CLAUDE_PATH/) });
  expect((await run('shell', 'echo \0')).error).toContain('NUL');
  expect((await run('shell', 'true', { stateFolder: join(program(''), 'state') })).error).toContain('make it writable');
  rmSync(folder, { recursive: true });
  expect((await run('shell', 'true')).error).toContain(`${root}/project no longer exists`);
});

test('a turn that was stopped beforehand starts nothing', async () => {
  const { run, fakes } = bench();
  expect((await run('claude', 'hi', { signal: AbortSignal.abort() })).result).toBe('stopped');
  expect(fakes.calls()).toEqual([]);
});

test('a listener that throws fails the turn and not the runner', async () => {
  const request = { ...bench().request('shell', 'echo hi; sleep 600'), signal: new AbortController().signal };
  const output = () => {
    throw new Error('no room');
  };
  expect((await runTurn(request, { output })).error).toContain('no room');
});

test('effort reaches the CLIs that have it, and is a warning on the one that has not', async () => {
  const { run, fakes } = bench();
  const turns = [];
  for (const backend of ['claude', 'codex', 'gemini']) turns.push(await run(backend, 'hi', { effort: 'max' }));
  expect(fakes.calls()[0].argv.join(' ')).toContain('--effort max');
  expect(fakes.calls()[1].argv).toContain('model_reasoning_effort="xhigh"');
  expect(turns.map(({ warnings }) => warnings)).toEqual([[], [], [expect.stringContaining('effort')]]);
});

test("Gemini is never asked for a session by its place in Gemini's list", async () => {
  const { run, fakes } = bench();
  expect((await run('gemini', 'hi', { resumeSessionId: 'latest' })).result).toBe('unknown_session');
  expect(fakes.calls()).toEqual([]);
});

test("the details of a tool server's error are not taken for Gemini's own", async () => {
  const { run, program } = bench();
  const stderr = String.raw`Error connecting to MCP server {\n  status: 401,\n  message: "API key not valid"\n}\n`;
  const cli = program(`#!/bin/sh\necho '{"type":"init","session_id":"one"}'\nprintf '${stderr}' >&2\nsleep 600`);
  const turn = await run('gemini', 'Go', { environment: { GEMINI_PATH: cli }, inactivityMs: 1500 });
  expect(turn).toMatchObject({ errorKind: 'inactivity' });
});

test.each(['[ADMIN] Policy file error in policy.toml', 'Security Warning: Ignoring --admin-policy'])(
  "Gemini's %j is a warning that a permission rule did not hold",
  async (line) => {
    const turn = await bench().run('gemini', `@stderr ${line}\n@say hello`);
    expect(turn).toMatchObject({ result: 'done', warnings: [`Gemini CLI left out a permission rule: ${line}`] });
  },
);

test('a limit that only stderr tells of is for one model if it says so', async () => {
  const prompt = '@stderr You have exhausted your daily quota on this model.\n@fail An unknown error occurred.';
  expect(await bench().run('gemini', prompt)).toMatchObject({ errorKind: 'rate_limit', modelOnly: true });
});
