import { expect, test } from 'vitest';
import { RetryWatch } from '../../../src/runner/failures/retry-watch.ts';

/** The watch at `atSeconds`, after the lines `[seconds, text, announced wait in ms]`. */
function watched(retries, atSeconds) {
  const clock = { elapsedMs: 0 };
  const watch = new RetryWatch({ backend: 'gemini', now: () => clock.elapsedMs, environment: {} }, clock);
  for (const [seconds, text, waitMs] of retries) {
    clock.elapsedMs = seconds * 1000;
    for (const line of text.split('\n')) watch.add({ text: line }, waitMs);
  }
  clock.elapsedMs = atSeconds * 1000;
  return watch;
}

const givesUp = (retries, atSeconds) => watched(retries, atSeconds).isTooLong;
const FRAME = '    at async retryWithBackoff (retry.js:1:1)';

test('retries are left alone for a minute', () => {
  const overloaded = (seconds) => [seconds, 'Attempt 1 failed with status 503. Retrying with backoff...'];
  expect(givesUp([0, 20, 50].map(overloaded), 55)).toBe(false);
  expect(givesUp([0, 20, 50, 80].map(overloaded), 80)).toBe(true);
});

test.each([
  ['Attempt 1 failed with status 429. Retrying after 2000ms...', 'rate_limit'],
  [`Attempt 1 failed with status 503. Retrying with backoff... ApiError\n${FRAME} {\n  status: 503\n}`, 'overloaded'],
  [
    'Attempt 1 failed: You exceeded your quota.\n* Quota exceeded for metric\nSorry. Retrying after 9000ms...',
    'rate_limit',
  ],
  ['Attempt 1 failed with status 401. Retrying with backoff...', 'auth'],
  ['Reconnecting... 1/5 (Rate limit reached. Please try again in 2s.)', 'rate_limit'],
  [`TypeError: fetch failed\n${FRAME}`, 'overloaded'],
  ['Warning: authentication failed for the update check', undefined],
  ['[Routing] ClassifierStrategy failed: ModelNotFoundError\n  code: 404', undefined],
  ['Model not found: gemini-9. Falling back to gemini-2.5-pro', undefined],
  [`ApiError: INVALID_ARGUMENT\n${FRAME}`, undefined],
  [`ApiError: no\n${FRAME} {\n  status: 400\n}`, undefined],
  ['429 files indexed', undefined],
])('silence after %j is left to the inactivity limit, with the cause %s', (text, kind) => {
  const watch = watched([[0, text]], 500);
  expect([watch.isTooLong, watch.latest?.kind]).toEqual([false, kind]);
});

test('a long wait is not sat through, however it is stated', () => {
  expect(givesUp([[0, 'status 429', 2000]], 500)).toBe(false);
  expect(givesUp([[0, 'status 429', 90_000]], 0)).toBe(true);
  expect(givesUp([[0, 'Attempt 1 failed with status 429. Retrying after 90000ms...']], 0)).toBe(true);
  expect(givesUp([[0, 'Attempt 1 failed: Quota exceeded.\nSorry. Retrying after 90000ms...']], 0)).toBe(true);
});

test.each([
  ['API key not valid', 'auth'],
  ['ModelNotFoundError: gemini-9', 'model'],
  ['TerminalQuotaError: You have exhausted your daily quota on this model.', 'rate_limit'],
  ['Attempt 10 failed: RESOURCE_EXHAUSTED. Max attempts reached', 'rate_limit'],
  ['Attempt 1 failed with status 429. Retrying after 2000ms...\nError: PERMISSION_DENIED', 'auth'],
  ['[API Error: [{\n  "error": {\n    "code": 429,', 'rate_limit'],
  ['UNAUTHENTICATED\nError: socket hang up', 'auth'],
])('a CLI that hangs after %j is ended in ten seconds as %s', (text, kind) => {
  expect(givesUp([[0, text]], 9)).toBe(false);
  const watch = watched([[0, text]], 10);
  expect([watch.isTooLong, watch.latest.kind]).toEqual([true, kind]);
});

test('repeating an error does not put off the end, and an answer calls it off', () => {
  const refused = (seconds) => [seconds, 'API key not valid'];
  const watch = watched([0, 8].map(refused), 10);
  expect(watch.isTooLong).toBe(true);
  watch.clear();
  expect(watch.isTooLong).toBe(false);
});
