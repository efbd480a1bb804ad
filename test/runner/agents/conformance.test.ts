// What every agent CLI's adapter must do. `acme` is an added agent.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { AGENT_BACKENDS, AGENT_CLIS } from '../../../src/protocol/backends.ts';
import { adapterOf } from '../../../src/runner/agents/adapters.ts';
import { fakeAdded } from '../../fakes/fake-agents.ts';
import { bench } from './bench.ts';

describe.each([...AGENT_BACKENDS, 'acme'])('%s', (backend) => {
  const adapter = adapterOf({ backend });
  const pathVariable = AGENT_CLIS[backend]?.pathVariable;
  const pathSetting = pathVariable ?? 'bifrost agent add acme';
  const withProgram = (path) =>
    pathVariable ? { environment: { [pathVariable]: path } } : { added: { ...fakeAdded(), command: [path] } };

  test('a turn yields its session, text, tools and usage', async () => {
    const { run, fakes, folder } = bench();
    const turn = await run(backend, '@say Looking.\n@write notes.txt hello\n@say Done: café ✓');
    expect(turn).toMatchObject({ result: 'done', exitCode: 0, answers: 1, warnings: [], lastMessage: 'Done: café ✓' });
    expect(turn.text).toBe('Looking.\n\nDone: café ✓');
    expect(turn.sessions).toEqual([fakes.calls()[0].sessionId]);
    expect(turn.outputs.filter(({ type }) => type !== 'text')).toMatchObject([
      { type: 'tool', text: expect.stringContaining('notes.txt') },
      { type: 'tool_result', text: 'ok' },
    ]);
    expect(turn.usage).toMatchObject({ inputTokens: 120, outputTokens: 30 });
    expect(readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe('hello\n');
  });

  test('a large prompt goes on stdin and never into an argument', async () => {
    const { run, fakes } = bench();
    const prompt = `--help $(touch x) ${'é'.repeat(600_000)}`;
    expect((await run(backend, prompt)).result).toBe('done');
    expect(fakes.calls()[0].stdin).toBe(prompt);
    expect(fakes.calls()[0].argv.join(' ')).not.toContain('--help');
  });

  test.each(['model', 'resumeSessionId'])('%s cannot become a flag', async (field) => {
    const { run, fakes } = bench();
    expect((await run(backend, 'hi', { [field]: '--yolo' })).error).toContain(`${field} cannot be "--yolo"`);
    expect(fakes.calls()).toEqual([]);
  });

  test('a resumed turn keeps the session and reports only its own usage', async () => {
    const { run } = bench();
    const first = await run(backend, 'one');
    await run(backend, 'two', { resumeSessionId: first.sessions[0] });
    const third = await run(backend, 'three', { resumeSessionId: first.sessions[0] });
    expect(third).toMatchObject({ text: 'Earlier user turns: 2', sessions: first.sessions, usage: first.usage });
  });

  test.each(['00000000-0000-4000-8000-000000000000', 'no-such-session'])(
    'the unknown session %s is never adopted',
    async (id) => {
      const turn = await bench().run(backend, '@say hi', { resumeSessionId: id });
      expect(turn).toMatchObject({ result: 'unknown_session', sessions: [], outputs: [] });
    },
  );

  test("a session that the CLI has taken up is not lost through another's complaint", async () => {
    const { run } = bench();
    const { sessions } = await run(backend, 'one');
    const complaint = 'A tool server says: Session not found. No conversation found. Invalid session identifier.';
    const turn = await run(backend, `@stderr ${complaint}\n@limit 60`, { resumeSessionId: sessions[0] });
    expect(turn).toMatchObject({ errorKind: 'rate_limit', sessions });
  });

  test("the details of a tool server's error are not the cause of a failure", async () => {
    const { run, program } = bench();
    const stderr = String.raw`Error connecting to MCP server {\n  status: 401,\n  message: "API key not valid"\n}\n`;
    const path = program(`#!/bin/sh\nprintf '${stderr}' >&2; exit 1`);
    expect((await run(backend, 'hi', withProgram(path))).errorKind).toBe('agent');
  });

  test('a limit gives its reset, and the session resumes past it', async () => {
    const { run } = bench();
    const before = Date.now();
    const limited = await run(backend, '@write a.txt\n@limit 7200\n@say finished', {
      environment: { TZ: 'Asia/Tokyo' },
    });
    expect(limited).toMatchObject({ result: 'failed', errorKind: 'rate_limit', text: '' });
    expect(limited.resetAt).toBeGreaterThan(before + 7_140_000);
    expect(limited.resetAt).toBeLessThan(Date.now() + 7_201_000);
    expect(await run(backend, 'Continue.', { resumeSessionId: limited.sessions[0] })).toMatchObject({
      result: 'done',
      text: 'finished',
    });
  });

  test('the adapter knows whether an unanswered prompt is kept', async () => {
    const { run } = bench();
    const limited = await run(backend, '@limit\n@say finished');
    expect(limited).toMatchObject({ errorKind: 'rate_limit', answers: 0 });
    expect(limited.resetAt).toBeUndefined();
    const resumed = await run(backend, 'Continue.', { resumeSessionId: limited.sessions[0] });
    expect(resumed.result).toBe(adapter.forgetsUnansweredPrompt ? 'unknown_session' : 'done');
  });

  test.each([
    ['auth', adapter.login.advice],
    ['billing', 'Add credit'],
    ['model', 'bifrost retry 12345678 --model'],
    ['context', 'fresh session'],
    ['overloaded', 'provider'],
  ])('a failure of the kind %s comes with its fix', async (kind, fix) => {
    const turn = await bench().run(backend, `@fail ${kind}`, { extraVariables: { BIFROST_JOB_ID: '12345678-abcd' } });
    expect(turn).toMatchObject({ result: 'failed', errorKind: kind, error: expect.stringContaining(fix), text: '' });
  });

  test('an unknown failure is shown in full, with the end of stderr', async () => {
    const turn = await bench().run(backend, '@stderr the disk hums\n@fail the moon is wrong');
    expect(turn).toMatchObject({
      errorKind: 'agent',
      error: expect.stringMatching(/the moon is wrong.*the disk hums/s),
    });
  });

  test('an agent that only writes about a limit is done, or fails for its own reason', async () => {
    const { run } = bench();
    const talk = "@say You've hit your usage limit · resets 3pm. API Error: 429";
    expect((await run(backend, talk)).result).toBe('done');
    expect(await run(backend, `${talk}\n@exit 3`)).toMatchObject({ errorKind: 'agent', exitCode: 3 });
  });

  test('a short retry is left alone, and a long one ends as the limit that it is', async () => {
    const { run, fakes } = bench();
    expect(await run(backend, '@retry 2\n@sleep 300\n@say made it')).toMatchObject({ result: 'done', text: 'made it' });
    const before = Date.now();
    const long = await run(backend, '@retry 3600\n@hang');
    expect(long.errorKind).toBe('rate_limit');
    expect(long.resetAt).toBeGreaterThanOrEqual(before + 3_600_000);
    expect(fakes.alive()).toEqual([]);
  });

  test('a job that was denied and changed nothing fails, naming the setting', async () => {
    const { run, folder } = bench();
    const turn = await run(backend, '@run ls -l\n@write a.txt\n@say I could not.', { permissions: 'read' });
    expect(turn).toMatchObject({ errorKind: 'permission', error: expect.stringContaining('BIFROST_PERMISSIONS=edit') });
    expect(turn.warnings).toHaveLength(1);
    expect(existsSync(join(folder, 'a.txt'))).toBe(false);
  });

  test('a job that asked for less than its runner allows is told to ask for more', async () => {
    const { error } = await bench().run(backend, '@write a.txt', { permissions: 'read', mostPermissions: 'edit' });
    expect(error).toMatch(/To allow it, go on with: bifrost resume ID --permissions edit$/);
  });

  test.each([
    ['ls src 2>/dev/null', 'failed'],
    ['git status 2>&1 | head', 'failed'],
    [`grep -E "a|b" f; grep '=>' f`, 'failed'],
    [`echo "it's" > f; echo 'so'`, 'done'],
    ['ls 2>/dev/null && make', 'done'],
  ])('a job that ran %j and was denied the rest is %s', async (command, result) => {
    expect((await bench().run(backend, `@run ${command}\n@denied npm test`)).result).toBe(result);
  });

  test('a denial is only a warning where the job changed something, or its product is its answer', async () => {
    const { run } = bench();
    const setting = adapter.confinement.hasSandbox ? 'BIFROST_PERMISSIONS=full' : 'BIFROST_ALLOW';
    const warnings = [expect.stringMatching(`npm test.*${setting}`)];
    expect(await run(backend, '@write a.txt\n@denied npm test')).toMatchObject({ result: 'done', warnings });
    expect(await run(backend, '@denied npm test\n@say Report', { answerOnly: true })).toMatchObject({
      result: 'done',
      warnings,
    });
    expect((await run(backend, '@denied npm test', { answerOnly: true })).errorKind).toBe('permission');
  });

  test('changes from before a limit count for the turn that finishes the work, and for no later one', async () => {
    const { run } = bench();
    const { sessions } = await run(backend, '@write a.txt\n@limit\n@denied npm test');
    expect((await run(backend, 'Continue.', { resumeSessionId: sessions[0] })).result).toBe('done');
    expect((await run(backend, '@denied npm test', { resumeSessionId: sessions[0] })).errorKind).toBe('permission');
  });

  test('an agent that did nothing gets a warning', async () => {
    expect(await bench().run(backend, '@quiet')).toMatchObject({
      result: 'done',
      warnings: [expect.stringContaining('without a word')],
    });
  });

  test('output that is not JSON is a failure that shows it', async () => {
    const { run, program } = bench();
    const turn = await run(backend, 'hi', withProgram(program('#!/bin/sh\necho Welcome! Rate limit reached.')));
    expect(turn).toMatchObject({
      errorKind: 'agent',
      error: expect.stringMatching(`(?:.|\n)*Welcome!(?:.|\n)*${pathSetting}`),
    });
  });

  test('stray lines and odd events among good ones break nothing', async () => {
    const odd = [
      'null',
      '[1]',
      '{"type":',
      '{"type":"assistant","message":null}',
      '{"type":"item.completed","item":7}',
    ];
    const turn = await bench().run(backend, `${odd.map((line) => `@stdout ${line}\n`).join('')}@say fine`);
    expect(turn).toMatchObject({ result: 'done', text: 'fine' });
  });

  test('a CLI that hangs after its result is done, and leaves nothing', async () => {
    const { run, fakes } = bench();
    expect(await run(backend, '@linger\n@say all done')).toMatchObject({ result: 'done', lastMessage: 'all done' });
    expect(fakes.alive()).toEqual([]);
  });

  test('an open tool call is not silence, but the time limit holds for it', async () => {
    const { run } = bench();
    const [patient, late] = await Promise.all([
      run(backend, '@slow 5000\n@say built\n@hang', { inactivityMs: 4000 }),
      run(backend, '@slow 600000', { inactivityMs: 4000, timeoutMs: 6000 }),
    ]);
    expect(patient).toMatchObject({ text: 'built', errorKind: 'inactivity' });
    expect(late.errorKind).toBe('timeout');
  });

  test('a stopped turn keeps its output and its session', async () => {
    const { start, fakes } = bench();
    const turn = start(backend, '@say so far\n@hang');
    await expect.poll(turn.text).toBe('so far');
    expect(await turn.stop()).toMatchObject({
      result: 'stopped',
      lastMessage: 'so far',
      sessions: [expect.any(String)],
    });
    expect(fakes.alive()).toEqual([]);
  });

  test('secrets are masked in text, tools, warnings and errors', async () => {
    const secret = 'sk-made-up-0123456789';
    const prompt = `@say ${secret}\n@denied curl ${secret}\n@stderr ${secret}\n@fail bad ${secret}`;
    const turn = await bench().run(backend, prompt, { environment: { BIFROST_TOKEN: secret } });
    expect(turn).toMatchObject({ text: '[masked]', error: expect.stringContaining('bad [masked]') });
    expect(JSON.stringify(turn)).not.toContain('made-up');
  });

  test('a secret of several lines is masked in output that is not JSON', async () => {
    const environment = { DEPLOY_KEY: 'made-up-first\nmade-up-second' };
    const turn = await bench().run(backend, '@stdout made-up-first\n@stdout made-up-second\n@exit 1', { environment });
    expect(turn.error).toContain('[masked]');
    expect(JSON.stringify(turn)).not.toContain('made-up');
  });

  test('a missing CLI fails as spawn, naming the setting', async () => {
    const turn = await bench().run(backend, 'hi', withProgram('/nowhere/cli'));
    expect(turn).toMatchObject({
      errorKind: 'spawn',
      error: expect.stringMatching(`/nowhere/cli.*${pathSetting}`),
    });
  });
});
