// Reads when a limit lifts: as an epoch, a duration, or a clock time with or without a day and a zone.
import type { ParsedComponents, ParsedResult } from 'chrono-node';
import { casual } from 'chrono-node/en';
import { DateTime, FixedOffsetZone, IANAZone, SystemZone, type Zone } from 'luxon';
import { DAY, HOUR, readDuration, SECOND } from './duration.ts';

/** A clock time this recently past is the reset that has just happened, and not tomorrow's. */
const JUST_PAST_MS = HOUR;
const PHRASE_CHARS = 100;

const EPOCH = /(?:\||reset(?:s|_?time)?(?:[ _]?at)?["':= ]{1,4})(\d{13}|\d{10})\b/i;
const NUMERIC_FIELD =
  /(?:retry[-_]?after|retry_?delay|resets?_in|ratelimit-reset)([-_]?ms|_seconds)?["':= ]{1,4}(\d+(?:\.\d+)?)(?![\w:-]|\.\d)/i;

/** The words that announce a time. Other times in the text, such as a log line's own, mean nothing. */
const cue = ({ source }: RegExp) =>
  new RegExp(
    String.raw`(?:${source})\b["':= ]{1,4}(?:(?:at|on|in|after|for|about|around|approximately)\b:? |~){0,3}`,
    'gi',
  );
const RESET_CUE = cue(
  /reset(?:s|ting)?(?:_?(?:at|delay|time(?:stamp)?))?|regain access|renews?|refresh(?:es)?|resumes?|lift(?:s|ed)|restored/,
);
const RETRY_CUE = cue(/retry(?:[-_]?(?:after|delay))?|try again|(?:come|check) back|available(?: again)?|until|wait/);
/** One for each quota, and the text does not say which is spent. */
const HEADER_CUE = cue(/ratelimit-reset-[a-z]+/);
/** The CLI's own next try, which says little of when the limit lifts. */
const OWN_RETRY_CUE = cue(/retrying/);

/** Names that follow daylight saving, which a fixed offset would not. */
const ZONE_NAMES: [RegExp, string][] = [
  [/\b(?:PT|Pacific(?!\/))\b/, 'America/Los_Angeles'],
  [/\b(?:ET|Eastern)\b/, 'America/New_York'],
];

/** A name in brackets, or a capitalised or slashed one, straight after the time. */
const ZONE_AFTER_TIME = /^,? ?(?:[([]([\w/+ -]+)[)\]]|(?:in )?(\w+(?:\/[\w+-]+){1,2}|[A-Z][a-z]{3,}))/;

function zoneCalled(name: string): string | undefined {
  const place = name.replace(/ time$/i, '').replaceAll(' ', '_');
  if (IANAZone.isValidZone(place)) return place;
  return Intl.supportedValuesOf('timeZone').find((zone) => zone.toLowerCase().endsWith(`/${place.toLowerCase()}`));
}

function readZone(phrase: string, { index, text, start: time }: ParsedResult, usual: Zone): Zone {
  const after = phrase.slice(index + text.length);
  const [, bracketed, bare] = ZONE_AFTER_TIME.exec(after) ?? [];
  const near = text + (/^[ ([]*[\w+:-]*/.exec(after)?.[0] ?? '');
  const named = zoneCalled(bracketed ?? bare ?? '') ?? ZONE_NAMES.find(([name]) => name.test(near))?.[1];
  if (named) return IANAZone.create(named);
  const offset = /\b(?:UTC|GMT)([+-]\d\d?):?(\d\d)?/.exec(near);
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

function readClockTime(words: string, now: number, usualZone: Zone): number | null {
  const phrase = words
    .replace(/\b([ap])\.m\./gi, '$1m')
    .replace(/\b(\d\d?)h(\d\d)?\b/, (_, hour, minute = '00') => `${hour}:${minute}`);
  // chrono finds the parts. It knows no IANA zones, so luxon places them. The reference only has to be a leap year.
  const [found] = casual.parse(phrase, new Date(2024, 0, 1, 12));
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
  const zone = readZone(phrase, found, usualZone);
  const instants = candidateDays(found.text, time, DateTime.fromMillis(now, { zone }))
    .flatMap((day) => day.set(clock).getPossibleOffsets())
    .map((instant) => instant.toMillis())
    .sort((a, b) => a - b);
  // The hour in which clocks go back happens twice, so one time can be both just past and just ahead.
  const justAhead = instants.find((instant) => instant >= now && instant <= now + HOUR);
  return justAhead ?? instants.find((instant) => instant >= now - JUST_PAST_MS) ?? instants.at(-1) ?? null;
}

/** "1:30" and "15h30" can be either a clock time or a length, and the word before them decides. */
function isClockTime(lead: string, phrase: string): boolean {
  if (/\b(?:in|for)\b/i.test(lead)) return false;
  if (/after\b/i.test(lead)) return /^\d+:\d\d(?!:\d\d(?! ?[AaPp]\.?[Mm]\b| \(?[A-Z]{2}| \())/.test(phrase);
  return /^\d+(?::\d\d|h\d\d\b(?! ?m))/.test(phrase) || (/\bat\b/i.test(lead) && /^\d+h\b/.test(phrase));
}

function readCued(text: string, form: RegExp, now: number, zone: Zone): number[] {
  return [...text.matchAll(form)].slice(0, 50).flatMap(({ 0: lead, index }) => {
    const start = index + lead.length;
    const [phrase = ''] = text.slice(start, start + PHRASE_CHARS).split(/["\n]/);
    const duration = isClockTime(lead, phrase) ? null : readDuration(phrase);
    return (duration === null ? readClockTime(phrase, now, zone) : now + duration) ?? [];
  });
}

/** The surest sign comes first. */
function readStated(text: string, now: number, zone: Zone): number | undefined {
  const epoch = EPOCH.exec(text)?.[1];
  if (epoch) return Number(epoch) * (epoch.length === 10 ? SECOND : 1);
  const cued = (form: RegExp) => readCued(text, form, now, zone);
  const [, unit = '', amount] = NUMERIC_FIELD.exec(text) ?? [];
  const field = amount ? now + Number(amount) * (/ms/i.test(unit) ? 1 : SECOND) : undefined;
  const lastQuota = cued(HEADER_CUE).sort((a, b) => b - a)[0];
  return cued(RESET_CUE)[0] ?? cued(RETRY_CUE)[0] ?? field ?? lastQuota ?? cued(OWN_RETRY_CUE).at(-1);
}

export function readReset(text: string, now: number, zoneName: string): number | null {
  const offsetZone = FixedOffsetZone.parseSpecifier(zoneName);
  const zone = IANAZone.isValidZone(zoneName) ? IANAZone.create(zoneName) : (offsetZone ?? SystemZone.instance);
  // What a CLI said while it was still retrying is older than its last word.
  const lastWord = text.split('\n').filter((line) => !/\bRetrying\b/.test(line));
  const stated = readStated(lastWord.join('\n'), now, zone) ?? readStated(text, now, zone);
  // A time beyond any billing period was misread, and would park the job for ever.
  return stated === undefined || !(stated < now + 400 * DAY) ? null : Math.max(now, Math.round(stated));
}
