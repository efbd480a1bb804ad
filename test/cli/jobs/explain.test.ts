import { expect, test } from 'vitest';
import { expectError, ownSandbox } from '../sandbox.ts';

test('a limit is read with the given time and zone', async () => {
  const args = ['explain', '--backend', 'claude', '--now', '2026-03-01T10:00:00Z', '--zone', 'Europe/Oslo'];
  expect(await ownSandbox().json(args, { stdin: "You've hit your usage limit · resets 3pm" })).toEqual({
    kind: 'rate_limit',
    retryAt: '2026-03-01T14:00:00.000Z',
  });
});

test('text that gives neither has two nulls, even where it is not all UTF-8', async () => {
  const stdin = Buffer.from('Caf\xe9 \0 closed', 'latin1');
  expect(await ownSandbox().json(['explain', '--backend', 'Gemini'], { stdin })).toEqual({ kind: null, retryAt: null });
});

test.each([
  [[], '--backend is required. Allowed: claude, gemini, codex.'],
  [['-b', 'codex', '--now', 'noon'], '--now must be an ISO 8601 time'],
  [['-b', 'codex', '--zone', 'Mars/Base'], '--zone must be a zone such as Europe/Oslo, not "Mars/Base".'],
])('the flags %j are refused', async (flags, words) => {
  expectError(await ownSandbox().bifrost(['explain', ...flags]), 2, words);
});
