import fc from 'fast-check';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { typedTime } from '../../../src/cli/input/typed-time.ts';

const inBerlin = (clock) => DateTime.fromISO(clock, { zone: 'Europe/Berlin' });
/** A Friday afternoon. */
const NOW = inBerlin('2026-12-25T16:00');
const read = (typed, direction = 'future', now = NOW) =>
  DateTime.fromISO(typedTime('--at', typed, direction, now), { zone: now.zone }).toFormat('yyyy-MM-dd HH:mm');

test.each([
  [
    '2026-12-25 22:00',
    ['22:00', ' 22.00 ', '10pm', '10 P.M.', 'at 22:00', 'today 22:00', 'tonight', 'in 6h', '21:00 UTC'],
  ],
  ['2026-12-25 22:00', ['2026-12-25T21:00Z', '2026-12-25T22:00', '4pm EST', '16:00 America/New_York', 'friday 10pm']],
  [
    '2026-12-26 09:00',
    ['9am', '09:00', 'Tomorrow 9AM', '9am tomorrow', 'tomorrow at 9', 'sat 9:00', 'on Dec 26 at 9am'],
  ],
  [
    '2026-12-26 09:00',
    ['26/12/2026 9:00', '12/26 9am', '26.12.2026 09:00', '2026/12/26 09:00', '26 December 2026, 9:00'],
  ],
  ['2026-12-25 17:30', ['in 1h30m', 'in 90 min', 'in 1.5 hours', '+90m']],
  ['2026-12-26 00:00', ['midnight', 'tonight at midnight', '12am', '00:00']],
  ['2026-12-26 02:00', ['2am', 'tonight at 2', 'tonight 2am']],
  ['2027-01-01 09:00', ['friday 9am', 'Jan 1 9am', '01/01 9:00']],
  ['2026-12-27 16:00', ['in 2 days']],
  ['2026-12-25 16:00', ['now']],
])('%s is what all of %j mean', (expected, spellings) => {
  expect(Object.fromEntries(spellings.map((typed) => [typed, read(typed)]))).toEqual(
    Object.fromEntries(spellings.map((typed) => [typed, expected])),
  );
});

test.each([
  ['01/02 9am', 'day or the month first'],
  ['03.04.2027 09:00', 'day or the month first'],
  ['tomorrow', 'no time of day'],
  ['2027-03-01', 'no time of day'],
  ['22h', 'a time or a span'],
  ['tomorrow midnight', 'start or the end'],
  ['10pm IST', 'several zones'],
  ['tomorow 9am', 'clear only in part: "9am"'],
  ['22:00 Europe/Berlni', 'clear only in part'],
  ['every day at 9am', 'clear only in part'],
  ['9am-5pm', 'a range'],
  ['monday dec 26 9am', 'that date is a Saturday'],
  ['today 3am', 'is 2026-12-25 03:00 Europe/Berlin, which has passed'],
  ['Dec 24 9am', 'has passed'],
  ['2h ago', 'has passed'],
  ['25:00', 'is not a time'],
  ['feb 30 9am', /not a time|only in part/],
  ['', 'is not a time'],
  ['9'.repeat(100_000), 'is not a time'],
  ['in 99999999999 days', 'is not a time'],
])('case %# is refused', (typed, words) => {
  expect(() => read(typed)).toThrow(words);
});

test('a clock time keeps its reading across a change of the clocks, and a span its length', () => {
  const eve = inBerlin('2027-03-27T22:00');
  expect(['9am', 'tomorrow 9am', 'in 11h', 'in 1 day'].map((typed) => read(typed, 'future', eve))).toEqual([
    '2027-03-28 09:00',
    '2027-03-28 09:00',
    '2027-03-28 10:00',
    '2027-03-28 22:00',
  ]);
});

test('a time that the clocks skip or repeat is refused, with spellings that work', () => {
  expect(() => read('02:30', 'future', inBerlin('2027-03-27T22:00'))).toThrow('the clocks skip it');
  const eve = inBerlin('2027-10-30T22:00');
  expect(() => read('02:30', 'future', eve)).toThrow('"2027-10-31 02:30 +02:00" or "2027-10-31 02:30 +01:00"');
  expect(typedTime('--at', '2027-10-31 02:30 +01:00', 'future', eve)).toBe('2027-10-31T01:30:00.000Z');
});

test('tomorrow 9am is that, in any zone and on any day', () => {
  const zones = fc.constantFrom('Pacific/Kiritimati', 'Pacific/Pago_Pago', 'America/Santiago', 'Australia/Lord_Howe');
  fc.assert(
    fc.property(zones, fc.integer({ min: 0, max: 400 * 24 }), (zone, hours) => {
      const now = NOW.plus({ hours }).setZone(zone);
      expect(read('tomorrow 9am', 'future', now)).toBe(`${now.plus({ days: 1 }).toISODate()} 09:00`);
    }),
    { seed: 1 },
  );
});

test.each([
  ['12h', '2026-12-25 04:00'],
  ['2 days', '2026-12-23 16:00'],
  ['90m ago', '2026-12-25 14:30'],
  ['22:00', '2026-12-24 22:00'],
  ['yesterday', '2026-12-24 00:00'],
  ['sunday 6pm', '2026-12-20 18:00'],
  ['2026-12-01', '2026-12-01 00:00'],
])('looking back, %s is %s', (typed, expected) => {
  expect(read(typed, 'past')).toBe(expected);
});

test('looking back, a time to come is refused', () => {
  expect(() => read('tomorrow', 'past')).toThrow('still to come');
});
