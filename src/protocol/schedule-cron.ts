// When a cron expression fires. Croner finds the readings of a clock that match, and this file turns them into
// instants: left to itself, croner drops a time such as `30 2,14` on the day that the clocks skip it.
import { Cron as Croner } from 'croner';
import { z } from 'zod';
import { quoted } from './fields.ts';

const DAY_MS = 86_400_000;
const FORM = 'five fields (minute, hour, day of month, month, day of week), such as "0 22 * * mon-fri"';

/** It works on readings of a clock, written as if they were UTC. */
const readingsOf = (cron: string) => new Croner(cron, { utcOffset: 0 });

function faultOf(cron: string): string | undefined {
  const count = cron.split(' ').length;
  // Croner would take a text with a colon for one date.
  if (cron.includes(':') || (!cron.startsWith('@') && count !== 5 && count !== 6)) return `It takes ${FORM}.`;
  try {
    return readingsOf(cron).nextRun() ? undefined : 'It never fires, because no year has such a day.';
  } catch (error) {
    return `${(error as Error).message.replace(/^CronPattern: |\.$/g, '')}. It takes ${FORM}.`;
  }
}

export const Cron = z
  .string()
  .max(200)
  .transform((typed, context) => {
    const cron = typed
      .trim()
      .replace(/^["'“‘](.*)["'”’]$/s, '$1')
      .trim()
      .replace(/\s+/g, ' ')
      .toLowerCase();
    const fault = faultOf(cron);
    if (fault) context.addIssue(`cannot be ${quoted(typed)}. ${fault}`);
    return cron;
  });

/** How far the zone's clocks are ahead of UTC at an instant. */
function offsetsIn(timeZone: string): (at: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (at) => -Date.parse(`1970-01-01T00:00${/[+-]\d\d:\d\d/.exec(format.format(at))?.[0] ?? 'Z'}`);
}

/** The first instant after `early` that has the offset of `late`. */
function jumpBetween(early: number, late: number, offsetAt: (at: number) => number): number {
  if (late - early <= 1) return late;
  const middle = Math.floor((early + late) / 2);
  return offsetAt(middle) === offsetAt(late)
    ? jumpBetween(early, middle, offsetAt)
    : jumpBetween(middle, late, offsetAt);
}

/**
 * Gives the first tick after an instant. With `*` for its hour, an expression keeps its rhythm when the clocks change.
 * Any other fires once for a time that they repeat, and at the jump for times that they skip.
 */
function ticksOf(cron: string, timeZone: string): (after: number) => number {
  const readings = readingsOf(cron);
  const offsetAt = offsetsIn(timeZone);
  const isRhythm = cron === '@hourly' || /^[*?]/.test(cron.split(' ').at(-4) ?? '');
  const offsetsNear = (at: number) => [...new Set([offsetAt(at - DAY_MS), offsetAt(at + DAY_MS)])];

  function instantsOf(reading: number): number[] {
    const guesses = offsetsNear(reading).map((offset) => reading - offset);
    const real = guesses.filter((at) => at + offsetAt(at) === reading);
    if (isRhythm) return real;
    return [real[0] ?? jumpBetween(Math.min(...guesses), Math.max(...guesses), offsetAt)];
  }

  function firstFrom(start: number, after: number): number {
    for (let reading = readings.nextRun(new Date(start)); reading; reading = readings.nextRun(reading)) {
      const at = instantsOf(reading.getTime()).find((instant) => instant > after);
      if (at !== undefined) return at;
    }
    return Infinity;
  }

  // The clocks may be about to go back, and then an earlier reading is still to come.
  return (after) =>
    Math.min(...[...new Set([offsetAt(after), offsetAt(after + DAY_MS)])].map((by) => firstFrom(after + by, after)));
}

/** Up to `count` ticks after `after`, and none past `until`. All in epoch milliseconds. */
export function nextTimes(cron: string, timeZone: string, after: number, count: number, until = Infinity): number[] {
  const tickAfter = ticksOf(cron, timeZone);
  const times: number[] = [];
  while (times.length < count) {
    const at = tickAfter(times.at(-1) ?? after);
    if (at === Infinity || at > until) break;
    times.push(at);
  }
  return times;
}
