import fc from 'fast-check';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { explainFailure } from '../../../src/runner/failures/explain.ts';

/** A Monday. */
const NOW = '2026-06-15T12:00:00Z';

const explain = (text, { backend = 'claude', now = NOW, zone = 'UTC' } = {}) =>
  explainFailure({ backend, text, now: Date.parse(now), zone });

test.each([
  ['claude', "You’ve hit your org's monthly spend limit · run /usage-credits to raise it", 'rate_limit'],
  ['claude', "You've reached your Fable limit for this week.", 'rate_limit'],
  ['claude', 'API Error: Request rejected (429)', 'rate_limit'],
  ['claude', '429 {"type":"error"}', 'rate_limit'],
  ['claude', 'API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited', 'overloaded'],
  ['claude', 'API Error: 500 {"error":{"type":"api_error"}}', 'overloaded'],
  ['claude', "You're out of usage credits. Run /usage-credits", 'billing'],
  ['claude', 'Usage credits required for 1M context', 'billing'],
  ['claude', 'OAuth token revoked · Please run /login', 'auth'],
  ['claude', 'API Error: 400 This organization has been disabled.', 'auth'],
  ['claude', 'API Error: 404 {"type":"not_found_error","message":"model: claude-9"}', 'model'],
  ['claude', 'input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000', 'context'],
  ['gemini', 'You have reached your daily gemini-2.5-pro quota limit.', 'rate_limit'],
  ['gemini', 'You exceeded your current quota, please check your plan and billing details.', 'rate_limit'],
  ['gemini', '\u001b[31mTOO MANY\u00a0REQUESTS\u001b[0m', 'rate_limit'],
  ['gemini', '429 Quota exceeded for metric: requests, limit: 0, model: gemini-3-pro\\nPlease retry in 9s.', 'billing'],
  ['gemini', '{"code":429,"message":"No capacity available","status":"RESOURCE_EXHAUSTED"}', 'overloaded'],
  ['gemini', 'Your prepayment credits are depleted. RESOURCE_EXHAUSTED', 'billing'],
  ['gemini', 'PERMISSION_DENIED\n    at async retryWithBackoff (retry.js:1:1)', 'auth'],
  ['gemini', 'Invalid model\n    at async retryWithBackoff (retry.js:1:1)', 'model'],
  ['gemini', 'status: 503\n    at async retryWithBackoff (retry.js:1:1)', 'overloaded'],
  ['codex', 'You exceeded your current quota, please check your plan and billing details.', 'billing'],
  ['codex', 'Your workspace is out of credits. Add credits to continue.', 'billing'],
  ['codex', 'You hit your spend cap set by the owner of your workspace.', 'billing'],
  ['codex', "We're currently experiencing high demand, which may cause temporary errors.", 'overloaded'],
  ['codex', 'Your input exceeds the context window of this model.', 'context'],
  ['codex', 'Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 50000', 'context'],
  ['codex', 'exceeded retry limit, last status: 502 Bad Gateway, request id: 429-ab', 'overloaded'],
  ['claude', 'see lines 418-429, port 14290, issue #429 and error 4290', null],
  ['claude', '429 tests passed, then it exited with code 401', null],
  ['claude', 'Error: src/models/user.ts not found', null],
  ['claude', 'EACCES: permission denied; EDQUOT: disk quota exceeded', null],
  ['claude', 'Reached the maximum number of turns while adding a rate limit to the overloaded method', null],
  ['codex', '', null],
  [
    'claude',
    "You've hit your limit · resets 3pm (UTC)\nRun /login to switch to an API usage-billed account.",
    'rate_limit',
  ],
  ['claude', "You've hit your limit · resets 3pm (UTC)\nWait, or log in again", 'rate_limit'],
  ['claude', 'Please run /login', 'auth'],
  ['gemini', 'got 429 from server', 'rate_limit'],
  ['gemini', 'Request failed: 429', 'rate_limit'],
  ['gemini', 'API returned 429', 'rate_limit'],
  ['gemini', 'Received 429 response', 'rate_limit'],
  ['gemini', '[429] quota', 'rate_limit'],
  ['gemini', 'API returned a 503', 'overloaded'],
  ['gemini', 'Error: 403 Access denied', 'auth'],
  ['codex', 'Requests have exceeded token rate limit of your current OpenAI S0 pricing tier.', 'rate_limit'],
  ['codex', 'Requests have exceeded call rate limit of your current OpenAI S0 pricing tier.', 'rate_limit'],
  ['gemini', 'Daily quota for this project has been used up.', 'rate_limit'],
  ['gemini', 'I added handling for HTTP 429 responses and the tests pass.', null],
  ['gemini', 'Implemented backoff on Too Many Requests. The client now handles RESOURCE_EXHAUSTED.', null],
  ['gemini', 'I added a test. API Error: 429', 'rate_limit'],
  ['gemini', 'Error: 429 tests failed', null],
  ['gemini', 'Error: 500 unit tests failed, received 429 bytes', null],
  ['gemini', 'ENOENT no such file src/rate_limit.ts', null],
  ['gemini', 'Cannot open src/rate_limit/, RateLimitError.java or invalid_api_key.json', null],
  ['gemini', '400 INVALID_ARGUMENT\n    at retryWithBackoff (retry.js:1:1)', null],
  ['gemini', 'User location is not supported\n    at retryWithBackoff (retry.js:1:1)', null],
  ['gemini', 'fetch failed\n    at retryWithBackoff (retry.js:1:1)', null],
  ['gemini', '    at retryWithBackoff (retry.js:1:1)', 'rate_limit'],
])('%s: %j is %s', (backend, text, kind) => {
  expect(explain(text, { backend }).kind).toBe(kind);
});

test.each([
  ['|1781530000', '2026-06-15T13:26:40Z'],
  ['{"resets_at":1781530000000}', '2026-06-15T13:26:40Z'],
  ['{"resets_in_seconds":90}', '2026-06-15T12:01:30Z'],
  ['Retry-After: 120', '2026-06-15T12:02:00Z'],
  ['retry-after: Mon, 15 Jun 2026 14:00:00 GMT', '2026-06-15T14:00:00Z'],
  ['retryDelayMs: 1500,', '2026-06-15T12:00:01.500Z'],
  ['{\\"retryDelay\\": \\"34s\\"}', '2026-06-15T12:00:34Z'],
  ['"quotaResetTimeStamp": "2026-06-16T01:02:03Z"', '2026-06-16T01:02:03Z'],
  ['Try again in 1m30.5s.', '2026-06-15T12:01:30.500Z'],
  ['Try again in 2 days, 1 hour and 5 minutes.', '2026-06-17T13:05:00Z'],
  ['try again in less than a minute', '2026-06-15T12:01:00Z'],
  ['resets in 2h 15m', '2026-06-15T14:15:00Z'],
  ['resets 8pm (Asia/Tokyo)', NOW],
  ['resets 7:59pm (Asia/Tokyo)', '2026-06-16T10:59:00Z'],
  ['resets 10pm (Asia/Tokyo)', '2026-06-15T13:00:00Z'],
  ['resets 3am (Pacific/Kiritimati)', '2026-06-15T13:00:00Z'],
  ['resets 3pm (America/Argentina/Buenos_Aires)', '2026-06-15T18:00:00Z'],
  ['resets 3pm (Etc/GMT+5)', '2026-06-15T20:00:00Z'],
  ['resets 5pm (Asia/Calcutta) · /upgrade', '2026-06-15T12:00:00Z'],
  ['Access resets at 10:57 PM GMT-3.', '2026-06-16T01:57:00Z'],
  ['Access resets at 7:00 PM GMT+5:30.', '2026-06-15T13:30:00Z'],
  ['Access resets at 9:15 AM PDT.', '2026-06-15T16:15:00Z'],
  ['resets at midnight Pacific time', '2026-06-16T07:00:00Z'],
  ['resets at 17:30', '2026-06-15T17:30:00Z'],
  ['resets at 3 p.m.', '2026-06-15T15:00:00Z'],
  ['resets 12pm', NOW],
  ['resets tomorrow at 2pm', '2026-06-16T14:00:00Z'],
  ['resets Sunday 9am', '2026-06-21T09:00:00Z'],
  ['resets Mon 9am', '2026-06-22T09:00:00Z'],
  ['resets Jun 20 at 9am (Europe/Berlin)', '2026-06-20T07:00:00Z'],
  ['resets Jun 20', '2026-06-20T00:00:00Z'],
  ['resets Jan 2, 7pm', '2027-01-02T19:00:00Z'],
  ['resets Jan 2, 2027, 7pm (UTC)', '2027-01-02T19:00:00Z'],
  ['resets Jan 2, 2027 at 7:30pm (Europe/Paris)', '2027-01-02T18:30:00Z'],
  ['resets Jun 14, 7pm', NOW],
  ['try again at Jul 1st, 2026 12:27\u202fAM.', '2026-07-01T00:27:00Z'],
  ['logged at 2026-06-15T13:00:00Z. Try again later.', null],
  ['resets 25:99', null],
  ['try again in 99999 days', null],
])('a limit with %j resets at %s', (words, instant) => {
  expect(explain(`Usage limit reached ${words}`)).toMatchObject({
    kind: 'rate_limit',
    retryAt: instant && Date.parse(instant),
  });
});

test.each([
  ['Retrying after 5000ms...\nTerminalQuotaError: Your quota will reset after 5h2m3s.', '19:02:03'],
  ['Retrying after 5000ms... Your quota will reset after 5h2m3s.', '19:02:03'],
  ['It will reset after 2s. Retrying after 5000ms...\nPlease retry in 1h.', '15:00'],
  ['Retrying after 5000ms...\nRetrying after 9000ms...', '14:00:09'],
  ['Please retry after 52 seconds.', '14:00:52'],
  ['resets in 1:30:00', '15:30'],
  ['resets in 1h30', '15:30'],
  ['reset after 01:30:00', '15:30'],
  ['try again after 16:30', '16:30'],
  ['try again after 4:30:00 PM', '16:30'],
  ['resets 15h30', '15:30'],
  ['resets at 18h', '18:00'],
  ['resets 2h30m', '16:30'],
  ['resets 3pm PST. See Settings/Usage', '23:00'],
  ['resets 3pm. See Europe/Paris or the Pacific office', '15:00'],
  ['resets 3pm (Singapore)', '2026-03-11T07:00'],
  ['resets 3pm (Japan)', '2026-03-11T06:00'],
  ['resets 3pm (america/new_york)', '19:00'],
  ['resets 3pm (New York time)', '19:00'],
  ['resets 3pm America/New_York.', '19:00'],
  ['resets 3pm ET', '19:00'],
  ['Resets at 08:00 UTC', '2026-03-11T08:00'],
  ['try again in 2 day(s) 3 hour(s)', '2026-03-12T17:00'],
  ['retry-after: 120.', '14:02'],
  ['Retry-After: 120 x-request-id: 7', '14:02'],
  ['x-ratelimit-reset-requests: 6m0s', '14:06'],
  ['x-ratelimit-reset-tokens: 20ms x-ratelimit-reset-requests: 6m0s', '14:06'],
  ['resumes at 6pm', '18:00'],
  ['Come back at 6pm', '18:00'],
  ['try again in two hours', '16:00'],
  ['try again in forty-five minutes', '14:45'],
  ['try again in half an hour', '14:30'],
])('at 14:00 on 10 March, %j means %s', (words, time) => {
  const instant = Date.parse(`${time.includes('T') ? '' : '2026-03-10T'}${time}Z`);
  expect(explain(`Usage limit reached. ${words}`, { now: '2026-03-10T14:00Z' }).retryAt).toBe(instant);
});

test('a billing error gives the day on which access returns', () => {
  const text = 'You have reached your specified API usage limits. You will regain access on 2026-07-01 at 00:00 UTC.';
  expect(explain(text, { zone: 'Asia/Tokyo' })).toMatchObject({
    kind: 'billing',
    retryAt: Date.parse('2026-07-01T00:00Z'),
  });
});

test('a quota of zero has no reset, whatever delay it names', () => {
  expect(explain('Quota exceeded, limit: 0. Please retry in 9s.', { backend: 'gemini' }).retryAt).toBeNull();
});

test.each([
  ['2026-12-31T23:50Z', 'UTC', 'Jan 1, 1am', '2027-01-01T01:00Z'],
  ['2027-01-01T00:10Z', 'UTC', '11:30pm', '2027-01-01T00:10Z'],
  ['2026-03-28T22:00Z', 'Europe/Berlin', '6am', '2026-03-29T04:00Z'],
  ['2026-11-01T06:10Z', 'America/New_York', '1:30am', '2026-11-01T06:30Z'],
])('at %s in %s, "resets %s" is %s', (now, zone, time, instant) => {
  expect(explain(`Limit reached · resets ${time}`, { now, zone }).retryAt).toBe(Date.parse(instant));
});

test('any time in the coming day, in any zone, is read back as itself', () => {
  const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone'));
  fc.assert(
    fc.property(zones, fc.integer({ min: 1, max: 22 * 60 }), (zone, minutes) => {
      const reset = DateTime.fromISO(NOW, { zone, locale: 'en-US' }).plus({ minutes });
      expect(explain(`Limit reached · resets ${reset.toFormat('h:mma')} (${zone})`).retryAt).toBe(reset.toMillis());
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['claude', 'Opus weekly limit reached ∙ resets 3pm', true],
  ['claude', "You've hit your weekly limit · resets 3pm", false],
  ['gemini', 'Usage limit reached for gemini-3-flash-preview.', true],
  ['codex', "You've hit your usage limit for GPT-5-Codex-Spark. Switch to another model now.", true],
  ['codex', "You've hit your usage limit.", false],
])('%s: %j is a limit on one model: %s', (backend, text, modelOnly) => {
  expect(explain(text, { backend })).toMatchObject({ kind: 'rate_limit', modelOnly });
});

test('the cause is found at the end of a huge text', () => {
  expect(explain(`${'model limit resets \\'.repeat(500_000)}\nPrompt is too long`).kind).toBe('context');
});
