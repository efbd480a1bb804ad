import { expect, test } from 'vitest';
import { createLog } from '../../../src/cli/daemon/log.ts';

function logTo(isTTY, flags = {}) {
  const lines = [];
  const stream = { isTTY, hasColors: () => false, write: (line) => lines.push(line) };
  return { lines, log: createLog(stream, flags, { GEMINI_API_KEY: 'key-"quoted"-123', PATH: '/usr/local/bin' }) };
}

test('a terminal gets readable lines that it cannot be driven by', () => {
  const { log, lines } = logTo(true);
  log.warn('Job \x1b[2Jfailed', { job: 'j1', title: 'two words', attempt: 2, none: undefined });
  expect(lines).toEqual([
    expect.stringMatching(/^\d\d:\d\d:\d\d warn {2}Job failed job=j1 title="two words" attempt=2\n$/),
  ]);
});

test.each([
  [false, {}],
  [true, { json: true }],
])('anything else, or --json, gets a JSON object a line', (isTTY, flags) => {
  const { log, lines } = logTo(isTTY, flags);
  log.info('Started', { job: 'j1' });
  expect(JSON.parse(lines[0])).toEqual({ time: expect.any(String), level: 'info', message: 'Started', job: 'j1' });
});

test('secrets are hidden wherever they stand', () => {
  const { log, lines } = logTo(false);
  log.hide('bf_admin_token');
  log.error('Bad key-"quoted"-123', { cause: new Error('Bearer bf_admin_token'), args: ['/usr/local/bin'] });
  expect(JSON.parse(lines[0])).toMatchObject({
    message: 'Bad [hidden]',
    cause: 'Bearer [hidden]',
    args: ['/usr/local/bin'],
  });
});

test('on a terminal a long field is cut, unless it tells of a fault', () => {
  const { log, lines } = logTo(true);
  log.info('Runs', { command: 'x'.repeat(2000) });
  log.error('Failed', { cause: 'x'.repeat(2000) });
  expect(lines).toEqual([expect.stringMatching(/command=x{159}…\n$/), expect.stringMatching(/cause=x{2000}\n$/)]);
});
