// Reads when a limit lifts: as an epoch, a duration, or a clock time with or without a day and a zone.
import type { ParsedComponents } from 'chrono-node';
import { casual } from 'chrono-node/en';
import { DateTime, FixedOffsetZone, IANAZone, SystemZone, type Zone } from 'luxon';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** A clock time this recently past is the reset that has just happened, and not tomorrow's. */
const JUST_PAST_MS = HOUR;
const PHRASE_CHARS = 100;

const EPOCH = /(?:\||reset(?:s|_?time)?(?:[ _]?at)?["':= ]{1,4})(\d{13}|\d{10})\b/i;
const NUMERIC_FIELD =
  /(?:retry[-_]?after|retry_?delay|resets?_in)([-_]?ms|_seconds)?["':= ]{1,4}(\d+(?:\.\d+)?)(?![\w.:-]| [a-z])/i;
/** The words that announce a reset. Other times in the text, such as a log line's own, mean nothing. */
const CUE =
  /(?:reset(?:s|ting)?(?:_?(?:at|delay|time(?:stamp)?))?|retry(?:ing)?(?:[-_]?(?:after|delay))?|try again|(?:regain access|renews?|refresh(?:es)?|available(?: again)?|until|wait))\b["':= ]{1,4}(?:(?:at|on|in|after|for|about|approximately)\b:? |~){0,3}/gi;

const UNITS: [RegExp, number][] = [
  [/^(?:ms|milli)/, 1],
  [/^s/, SECOND],
  [/^m/, MINUTE],
  [/^h/, HOUR],
  [/^d/, DAY],
  [/^w/, 7 * DAY],
];
const DURATION_PART =
  /(\d+(?:\.\d+)? ?|(?:less than )?(?:an?|one) )(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)(?![a-z])(?:,? (?:and )?)?/gy;

function readDuration(phrase: string): number | null {
  const parts = [...phrase.toLowerCase().matchAll(DURATION_PART)].map(([, amount = '', unit = '']) => {
    const count = /^\d/.test(amount) ? Number(amount) : 1;
    return count * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 0);
  });
  return parts.length > 0 ? parts.reduce((sum, part) => sum + part) : null;
}

/** Names that follow daylight saving, which a fixed offset would not. */
const ZONE_NAMES: [RegExp, string][] = [
  [/\b(?:PT|Pacific(?!\/))\b/, 'America/Los_Angeles'],
  [/\b(?:ET|Eastern)\b/, 'America/New_York'],
];

function readZone(phrase: string, time: ParsedComponents, usual: Zone): Zone {
  const named = /\b[A-Z][A-Za-z]+(?:\/[\w+-]+){1,2}/.exec(phrase)?.[0] ?? ZONE_NAMES.find(([n]) => n.test(phrase))?.[1];
  if (named) return IANAZone.isValidZone(named) ? IANAZone.create(named) : usual;
  const offset = /\b(?:UTC|GMT)([+-]\d\d?):?(\d\d)?/.exec(phrase);
  if (offset) return FixedOffsetZone.parseSpecifier(`UTC${offset[1]}:${offset[2] ?? '00'}`);
  return time.isCertain('timezoneOffset') ? FixedOffsetZone.instance(time.get('timezoneOffset') ?? 0) : usual;
}

/** The days that the words could mean, earliest first. */
function candidateDays(phrase: string, time: ParsedComponents, today: DateTime): DateTime[] {
  if (/\btomorrow\b/i.test(phrase)) return [today.plus({ days: 1 })];
  if (/\btoday\b/i.test(phrase)) return [today];
  if (time.isCertain('day')) {
    const date = { month: time.get('month') ?? 1, day: time.get('day') ?? 1 };
    if (time.isCertain('year')) return [today.set({ ...date, year: time.get('year') ?? today.year })];
    // A date of the last few weeks is a stale message, and not a wait of nearly a year.
    const dates = [-1, 0, 1].map((years) => today.set({ ...date, year: today.year + years }));
    return dates.filter((day) => day > today.minus({ months: 1 })).slice(0, 1);
  }
  const week = [-1, 0, 1, 2, 3, 4, 5, 6, 7].map((days) => today.plus({ days }));
  return time.isCertain('weekday') ? week.filter(({ weekday }) => weekday % 7 === time.get('weekday')) : week;
}

function readClockTime(phrase: string, now: number, usualZone: Zone): number | null {
  // chrono finds the parts. It knows no IANA zones, so luxon places them. The reference only has to be a leap year.
  const [found] = casual.parse(phrase.replace(/\b([ap])\.m\./gi, '$1m'), new Date(2024, 0, 1, 12));
  if (!found || found.index > 'the '.length) return null;
  const time = found.start;
  if (!time.isCertain('hour') && !time.isCertain('day') && !time.isCertain('weekday')) return null;
  const part = (unit: 'hour' | 'minute' | 'second' | 'millisecond') => (time.isCertain('hour') && time.get(unit)) || 0;
  const clock = {
    hour: part('hour'),
    minute: part('minute'),
    second: part('second'),
    millisecond: part('millisecond'),
  };
  const zone = readZone(phrase.slice(0, found.index + found.text.length + 40), time, usualZone);
  const instants = candidateDays(found.text, time, DateTime.fromMillis(now, { zone }))
    .flatMap((day) => day.set(clock).getPossibleOffsets())
    .map((instant) => instant.toMillis())
    .sort((a, b) => a - b);
  // The hour in which clocks go back happens twice, so one time can be both just past and just ahead.
  const justAhead = instants.find((instant) => instant >= now && instant <= now + HOUR);
  return justAhead ?? instants.find((instant) => instant >= now - JUST_PAST_MS) ?? instants.at(-1) ?? null;
}

function readStated(text: string, now: number, zone: Zone): number | null {
  const epoch = EPOCH.exec(text)?.[1];
  if (epoch) return Number(epoch) * (epoch.length === 10 ? SECOND : 1);
  for (const cue of [...text.matchAll(CUE)].slice(0, 50)) {
    const start = cue.index + cue[0].length;
    const [phrase = ''] = text.slice(start, start + PHRASE_CHARS).split(/["\n]/);
    const duration = readDuration(phrase);
    const instant = duration === null ? readClockTime(phrase, now, zone) : now + duration;
    if (instant !== null) return instant;
  }
  const [, unit = '', amount] = NUMERIC_FIELD.exec(text) ?? [];
  return amount ? now + Number(amount) * (/ms/i.test(unit) ? 1 : SECOND) : null;
}

export function readReset(text: string, now: number, zoneName: string): number | null {
  const offsetZone = FixedOffsetZone.parseSpecifier(zoneName);
  const zone = IANAZone.isValidZone(zoneName) ? IANAZone.create(zoneName) : (offsetZone ?? SystemZone.instance);
  const stated = readStated(text, now, zone);
  // A time beyond any billing period was misread, and would park the job for ever.
  return stated === null || !(stated < now + 400 * DAY) ? null : Math.max(now, Math.round(stated));
}
