import fc from 'fast-check';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { check } from '../../src/protocol/fields.ts';
import { Cron, nextTimes } from '../../src/protocol/schedule-cron.ts';

const MINUTE = 60_000;
const [NEW_YORK, BERLIN, SYDNEY] = ['America/New_York', 'Europe/Berlin', 'Australia/Sydney'];
const [LORD_HOWE, SANTIAGO] = ['Australia/Lord_Howe', 'America/Santiago'];

test.each([
  ['a skipped time', '30 2 * * *', NEW_YORK, '2026-03-08T00:00', ['08 03:00 -4', '09 02:30 -4']],
  ['a skipped time in a list', '30 2,14 * * *', BERLIN, '2026-03-29T00:00', ['29 03:00 +2', '29 14:30 +2']],
  ['two skipped times', '15,45 2 * * *', SYDNEY, '2026-10-04T00:00', ['04 03:00 +11', '05 02:15 +11']],
  ['a skipped midnight', '0 0 * * *', SANTIAGO, '2026-09-05T12:00', ['06 01:00 -3', '07 00:00 -3']],
  ['a skipped half hour', '15 2 * * *', LORD_HOWE, '2026-10-04T00:00', ['04 02:30 +11', '05 02:15 +11']],
  ['a skipped day', '0 9 * * *', 'Pacific/Apia', '2011-12-29T12:00', ['31 00:00 +14', '31 09:00 +14']],
  ['a repeated time', '30 1 * * *', NEW_YORK, '2026-11-01T00:00', ['01 01:30 -4', '02 01:30 -5']],
  ['a repeated time in a list', '30 2,14 * * *', SYDNEY, '2026-04-05T00:00', ['05 02:30 +11', '05 14:30 +10']],
  ['a repeated half hour', '45 1 * * *', LORD_HOWE, '2026-04-05T00:00', ['05 01:45 +11', '06 01:45 +10:30']],
  ['a rhythm in autumn', '30 * * * *', BERLIN, '2026-10-25T01:45', ['25 02:30 +2', '25 02:30 +1', '25 03:30 +1']],
  ['a rhythm in spring', '@hourly', BERLIN, '2026-03-29T00:30', ['29 01:00 +1', '29 03:00 +2', '29 04:00 +2']],
  ['an odd offset', '0 9 * * mon', 'Asia/Kathmandu', '2026-01-01T00:00', ['05 09:00 +5:45']],
  ['a leap day', '0 0 29 2 *', 'UTC', '2097-01-01T00:00', ['29 00:00 +0']],
])('it is right for %s', (_, cron, zone, from, expected) => {
  const times = nextTimes(cron, zone, DateTime.fromISO(from, { zone }).toMillis(), expected.length);
  expect(times.map((at) => DateTime.fromMillis(at, { zone }).toFormat('dd HH:mm Z'))).toEqual(expected);
});

const CHANGES = [
  [NEW_YORK, '2026-03-08T07:00Z'],
  [NEW_YORK, '2026-11-01T06:00Z'],
  [SYDNEY, '2026-04-04T16:00Z'],
  [SYDNEY, '2026-10-03T16:00Z'],
  [LORD_HOWE, '2026-04-04T15:00Z'],
  [LORD_HOWE, '2026-10-03T15:30Z'],
  [SANTIAGO, '2026-04-05T03:00Z'],
  [SANTIAGO, '2026-09-06T04:00Z'],
  ['Antarctica/Troll', '2026-10-25T01:00Z'],
];

/** Watches a clock, five minutes at a time. */
function ticksByWatching(zone, start, end, minutes, hours) {
  const readingAt = (at) => at + DateTime.fromMillis(at, { zone }).offset * MINUTE;
  const matches = (reading) =>
    minutes.includes(new Date(reading).getUTCMinutes()) && (hours?.includes(new Date(reading).getUTCHours()) ?? true);
  const ticks = [];
  let furthest = readingAt(start);
  for (let at = start + 5 * MINUTE; at <= end; at += 5 * MINUTE) {
    let isReached = false;
    for (; furthest < readingAt(at); furthest += 5 * MINUTE) isReached ||= matches(furthest + 5 * MINUTE);
    if (hours ? isReached : matches(readingAt(at))) ticks.push(at);
  }
  return ticks;
}

test('from any moment near a change of the clocks, the ticks are those that watching the clock gives', () => {
  const some = (values) => fc.subarray(values, { minLength: 1 });
  const anyHours = fc.option(some([0, 1, 2, 3, 23]));
  const moment = fc.integer({ min: -240, max: 180 });
  fc.assert(
    fc.property(fc.constantFrom(...CHANGES), some([0, 15, 30, 45]), anyHours, moment, (change, minutes, hours, by) => {
      const [zone, middle] = [change[0], Date.parse(change[1])];
      const [after, end] = [middle + by * MINUTE, middle + 240 * MINUTE];
      const watched = ticksByWatching(zone, middle - 300 * MINUTE, end, minutes, hours);
      const cron = `${minutes} ${hours ?? '*'} * * *`;
      expect(nextTimes(cron, zone, after, 100, end)).toEqual(watched.filter((at) => at > after));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test.each(['0 22 * * mon-fri', ' 0  22\t* * MON-FRI\r\n', '"0 22 * * Mon-Fri"', '\uFEFF“0\u00a022 * * mon-fri”'])(
  '%j is read as the clean expression',
  (typed) => expect(check(Cron, typed, 'cron')).toEqual({ value: '0 22 * * mon-fri' }),
);

test.each(['0 0 L * *', '0 0 * * 5L', '0 0 15W * *', '0 0 * * fri#2', '0 0 1 JUL *', '@DAILY', '*/5 * * * * *'])(
  '%s is taken, and has a next time',
  (typed) => expect(nextTimes(Cron.parse(typed), 'UTC', 0, 2)).toHaveLength(2),
);

test.each([
  ['61 * * * *', 'Invalid value for minute: 61'],
  ['0 0 30 2 *', 'never fires'],
  ['0 22 * *', 'five fields'],
  ['0 0 0 1 1 * 2030', 'five fields'],
  ['2099-01-01T10:00:00', 'five fields'],
  ['every day at noon', 'five fields'],
  ['', 'five fields'],
  ['@reboot', 'not supported'],
  ['*/0 * * * *', 'stepping'],
])('%j is refused, with the cause', (typed, cause) => {
  expect(check(Cron, typed, 'cron').errors?.[0].message).toContain(cause);
});
