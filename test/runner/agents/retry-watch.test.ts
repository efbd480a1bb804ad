import { expect, test } from 'vitest';
import { RetryWatch } from '../../../src/runner/agents/retry-watch.ts';

/** Whether the watch has given up at `atSeconds`, after the retries `[seconds, text, announced wait in ms]`. */
function givesUp(retries, atSeconds) {
  const clock = { elapsedMs: 0 };
  const watch = new RetryWatch({ backend: 'gemini', now: () => clock.elapsedMs, environment: {} }, clock);
  for (const [seconds, text, waitMs] of retries) {
    clock.elapsedMs = seconds * 1000;
    watch.add({ text }, waitMs);
  }
  clock.elapsedMs = atSeconds * 1000;
  return watch.isTooLong;
}

test('retries are left alone for a minute', () => {
  const overloaded = (seconds) => [seconds, 'Attempt failed with status 503'];
  expect(givesUp([0, 20, 50].map(overloaded), 55)).toBe(false);
  expect(givesUp([0, 20, 50, 80].map(overloaded), 80)).toBe(true);
});

test('silence after a retry of unknown length is a long retry, but after an announced one it is work', () => {
  expect(givesUp([[0, 'status 429']], 61)).toBe(true);
  expect(givesUp([[0, 'status 429', 2000]], 500)).toBe(false);
});

test('a refused key gets ten seconds, and chatter is no retry', () => {
  expect(givesUp([[0, 'API key not valid']], 9)).toBe(false);
  expect(givesUp([[0, 'API key not valid']], 11)).toBe(true);
  expect(givesUp([[0, '429 files indexed']], 500)).toBe(false);
});
