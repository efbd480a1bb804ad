// Reads a length of time from the start of a phrase.
export const SECOND = 1000;
const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: [RegExp, number][] = [
  [/^(?:ms|milli)/, 1],
  [/^s/, SECOND],
  [/^m/, MINUTE],
  [/^h/, HOUR],
  [/^d/, DAY],
  [/^w/, 7 * DAY],
];
const PART =
  /(\d+(?:\.\d+)?) ?(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)(?![a-z])(?:,? (?:and )?)?/gy;

const ONES =
  'one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen';
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety';
const NUMBER_WORDS = new Map([
  ...ONES.split(' ').map((word, index) => [word, index + 1] as const),
  ...TENS.split(' ').map((word, index) => [word, (index + 2) * 10] as const),
]);

/** Respells each amount as digits with a unit. */
const inDigits = (phrase: string): string =>
  phrase
    .toLowerCase()
    .replace(/^less than |\(s\)/g, '')
    .replace(/\bhalf an? /g, '0.5 ')
    .replace(/\ban? /g, '1 ')
    .replace(/[a-z]+/g, (word) => String(NUMBER_WORDS.get(word) ?? word))
    .replace(/\b([2-9])0[ -](\d)\b/g, '$1$2')
    .replace(/\b(\d+):(\d\d)(?::(\d\d))?/, (_, hours, minutes, seconds = 0) => `${hours}h${minutes}m${seconds}s`)
    .replace(/(\dh\d\d)\b(?!\.\d| ?m)/, '$1m');

/** In milliseconds. "1:30" and "1h30" are taken for lengths, so the caller rules out clock times first. */
export function readDuration(phrase: string): number | null {
  const parts = [...inDigits(phrase).matchAll(PART)].map(
    ([, amount, unit = '']) => Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 0),
  );
  return parts.length > 0 ? parts.reduce((sum, part) => sum + part) : null;
}
