// Replays what the real CLIs printed against the mock model API.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { AGENT_BACKENDS, AGENT_CLIS } from '../../../src/protocol/backends.ts';
import { shellWord } from '../../../src/protocol/text.ts';
import { bench } from './bench.ts';

const CAPTURED_AT = Date.parse('2026-12-25T08:02:00Z');

function replay(backend, scenario, more = {}, { run, program } = bench()) {
  const print = (stream, descriptor) => {
    const file = fileURLToPath(new URL(`captures/${backend}/${scenario}.${stream}`, import.meta.url));
    return existsSync(file) ? `cat ${shellWord(file)} >&${descriptor}` : '';
  };
  // It always exits with 0, as the real ones sometimes do after a failure.
  const cli = program(`#!/bin/sh\n${print('stdout', 1)}\n${print('stderr', 2)}\n`);
  const environment = { [AGENT_CLIS[backend].pathVariable]: cli, TZ: 'UTC' };
  return run(backend, 'hi', { environment, now: () => CAPTURED_AT, ...more });
}

describe.each(AGENT_BACKENDS)('%s', (backend) => {
  test('an answer is done, and a resume counts only its own usage', async () => {
    const machine = bench();
    const first = await replay(backend, 'ok', {}, machine);
    expect(first).toMatchObject({ result: 'done', text: 'Hello from the mock: café ✓', warnings: [] });
    expect(first.usage).toMatchObject({ inputTokens: 120, outputTokens: 30, cachedTokens: 0 });
    const second = await replay(backend, 'resume-ok', { resumeSessionId: first.sessions[0] }, machine);
    expect(second).toMatchObject({ result: 'done', sessions: first.sessions, usage: first.usage });
  });

  test('a tool call is shown with its file', async () => {
    const { outputs } = await replay(backend, 'tool');
    expect(outputs[0]).toMatchObject({ type: 'tool', text: expect.stringMatching(/mock-output\.txt$/) });
  });

  test.each([
    ['quota', 'rate_limit'],
    ['toolquota', 'rate_limit'],
    ['retryafter', 'rate_limit'],
    ['auth', 'auth'],
    ['no-key', 'auth'],
    ['nomodel', 'model'],
    ['overload', 'overloaded'],
    ['billing', 'billing'],
    ['sigint', 'agent'],
    ['sigterm', 'agent'],
  ])('%s fails as %s, and its error is not agent text', async (scenario, errorKind) => {
    expect(await replay(backend, scenario)).toMatchObject({ result: 'failed', errorKind, text: '' });
  });

  test.each(['resume-unknown-id', 'resume-non-uuid'])('%s is an unknown session', async (scenario) => {
    const turn = await replay(backend, scenario, { resumeSessionId: 'asked-for' });
    expect(turn).toMatchObject({ result: 'unknown_session', sessions: [], text: '' });
  });
});

test.each([
  ['claude', 'toolquota', { resetAt: 1798189278_000 }],
  ['gemini', 'quota', { resetAt: CAPTURED_AT + 3_600_000, modelOnly: true }],
  ['gemini', 'retryafter', { resetAt: CAPTURED_AT + 3_600_000 }],
  ['codex', 'quota', { resetAt: Date.parse('2026-12-25T09:01:00Z') }],
  ['claude', 'denied-tool', { errorKind: 'permission', warnings: [expect.stringContaining('Write')] }],
  ['gemini', 'denied-tool', { errorKind: 'permission', warnings: [expect.stringContaining('write_file')] }],
  ['gemini', 'untrusted-folder', { errorKind: 'agent', error: expect.stringContaining('trust') }],
  ['codex', 'connection-refused', { errorKind: 'overloaded' }],
  ['codex', 'unknown-model-warning', { result: 'done', warnings: [expect.stringContaining('mock-model')] }],
])('%s %s gives %o', async (backend, scenario, expected) => {
  expect(await replay(backend, scenario)).toMatchObject(expected);
});
