// Times as people type them. Chrono finds the parts, and Luxon places them, since chrono knows a zone only as one offset.
import type { ParsedComponents } from 'chrono-node';
import { parse } from 'chrono-node/en';
import { DateTime, FixedOffsetZone, IANAZone } from 'luxon';
import { cutEnd } from '../../protocol/text.ts';
import { UsageError } from '../exit.ts';

const MAX_CHARS = 100;
const FORMS = {
  future: 'Write it like 22:00, "tomorrow 9am", "in 2h" or "2027-03-01 22:00".',
  past: 'Write it like 12h, 22:00, "yesterday 6pm" or 2027-03-01.',
};
type Direction = keyof typeof FORMS;

const BARE_SPAN = /^(\d+(\.\d+)? ?(s|m|h|d|w|(sec|second|min|minute|hr|hour|day|week|month)s?) ?)+$/i;
const PART_OF_DAY = /\b(morning|afternoon|evening|tonight)\b/i;

/** Continues a sentence that starts with what was typed. */
class Unclear extends Error {}

/** Refuses what chrono would settle by a guess. */
function refuseAmbiguous(text: string, direction: Direction): void {
  const [, first = 0, second = 0] = /(?<![\d/.:-])(\d\d?)(?:\/|[.-](?=\d\d?[.-]\d))(\d\d?)\b/.exec(text) ?? [];
  if (+first !== +second && [first, second].every((part) => +part >= 1 && +part <= 12)) {
    throw new Unclear('could have the day or the month first. Name the month, or write the date like 2027-03-01.');
  }
  const zone = /\b(AST|BST|CST|IST)\b/i.exec(text)?.[0];
  if (zone) throw new Unclear(`has ${zone}, which several zones are called. Use a name such as Asia/Kolkata.`);
  if (direction === 'past') return;
  if (/^\d\d? ?h(\d\d)?$/i.test(text)) throw new Unclear('could be a time or a span. Write it like 22:00, or "in 2h".');
  if (/midnight/i.test(text) && !/^(tonight )?(at )?midnight( tonight)?$/i.test(text)) {
    throw new Unclear('could be the start or the end of that day. Write 00:00 or 23:59.');
  }
}

function partsOf(text: string, now: DateTime, direction: Direction): ParsedComponents {
  const [found] = text.length <= MAX_CHARS ? parse(text, { instant: now.toJSDate(), timezone: now.offset }) : [];
  if (!found) throw new Unclear(`is not a time. ${FORMS[direction]}`);
  if (found.end) throw new Unclear('is a range. Give one time.');
  if (!/^(on|at)?[ .,]*$/i.test(text.replace(found.text, ''))) {
    throw new Unclear(`is clear only in part: "${found.text}". ${FORMS[direction]}`);
  }
  return found.start;
}

/** The reading of the wall clock that is meant, held in UTC so that adding days to it is plain. */
function wallClock(text: string, parts: ParsedComponents, now: DateTime, direction: Direction): DateTime {
  const here = now.setZone('utc', { keepLocalTime: true });
  const get = (part: Parameters<ParsedComponents['get']>[0]) => parts.get(part) ?? 0;
  const hasTime = parts.isCertain('hour') || PART_OF_DAY.test(text) || parts.tags().has('result/relativeDate');
  if (!hasTime && direction === 'future') throw new Unclear('has no time of day. Add one, such as 9am or 22:00.');
  const time = hasTime ? { hour: get('hour'), minute: get('minute'), second: get('second') } : {};
  const hasDay = parts.isCertain('day') || parts.isCertain('weekday');
  const date = hasDay ? DateTime.utc(get('year'), get('month'), get('day')) : here.startOf('day');
  const clock = date.set(time);

  if (parts.isCertain('weekday') && get('weekday') !== date.weekday % 7) {
    throw new Unclear(`has the wrong weekday: that date is a ${date.setLocale('en').weekdayLong}.`);
  }
  // The small hours of tonight are on tomorrow's date.
  if (/tonight/i.test(text) && clock.hour % 12 < 6 && !/\dp|p\.?m/i.test(text)) {
    return here
      .startOf('day')
      .set({ ...time, hour: clock.hour % 12 })
      .plus({ days: here.hour < 6 ? 0 : 1 });
  }
  if (parts.isCertain('day') || /\b(this|last|next)\b/i.test(text)) return clock;
  const period = { days: hasDay ? 7 : 1 };
  if (direction === 'future') return clock <= here ? clock.plus(period) : clock;
  return clock > here ? clock.minus(period) : clock;
}

function instantOf(typed: string, now: DateTime, direction: Direction): DateTime {
  const [, beforeZone, zoneName = ''] = /^(.+) \(?([a-z]+\/[a-z_/-]+)\)?$/i.exec(typed) ?? [];
  if (beforeZone && IANAZone.isValidZone(zoneName)) return instantOf(beforeZone, now.setZone(zoneName), direction);

  const text =
    direction === 'past' && BARE_SPAN.test(typed) ? `${typed} ago` : typed.replace(/(^| )(\d\d?)\.(\d\d)$/, '$1$2:$3');
  refuseAmbiguous(text, direction);
  const parts = partsOf(text, now, direction);
  const tags = parts.tags();
  if (tags.has('result/relativeDateAndTime') || tags.has('casualReference/now'))
    return DateTime.fromJSDate(parts.date());

  const offset = parts.isCertain('timezoneOffset') ? parts.get('timezoneOffset') : null;
  const there = offset === null ? now : now.setZone(FixedOffsetZone.instance(offset));
  const clock = wallClock(text, parts, there, direction);
  const instant = clock.setZone(there.zone, { keepLocalTime: true });
  if (direction === 'past') return instant;
  if (instant.hour !== clock.hour || instant.minute !== clock.minute) {
    throw new Unclear(`does not exist on ${clock.toISODate()} in ${there.zoneName}: the clocks skip it. Pick another.`);
  }
  const offsets = instant.getPossibleOffsets().map((each) => `"${each.toFormat('yyyy-MM-dd HH:mm ZZ')}"`);
  if (offsets.length > 1) throw new Unclear(`comes twice as the clocks go back. Write ${offsets.join(' or ')}.`);
  return instant;
}

/** The instant in ISO 8601. `name` is what a refusal calls the value, such as `--at`. */
export function typedTime(name: string, typed: string, direction: Direction, now: DateTime = DateTime.now()): string {
  const text = cutEnd(typed.trim(), MAX_CHARS + 1).replace(/\s+/g, ' ');
  try {
    const instant = instantOf(text, now, direction);
    if (!instant.isValid) throw new Unclear(`is not a time. ${FORMS[direction]}`);
    if (direction === 'future' ? instant < now : instant > now) {
      const reading = instant.setZone(now.zone).toFormat('yyyy-MM-dd HH:mm z');
      throw new Unclear(`is ${reading}, which ${direction === 'future' ? 'has passed' : 'is still to come'}.`);
    }
    return instant.toJSDate().toISOString();
  } catch (error) {
    throw error instanceof Unclear ? new UsageError(`${name} ${JSON.stringify(text)} ${error.message}`) : error;
  }
}
