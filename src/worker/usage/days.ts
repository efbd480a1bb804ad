// The plane's day, by which usage is counted and capped.
const HOUR_MS = 3_600_000;

/** Making a format takes far longer than using it, and under a day's cap each cycle asks for some thirty days. */
const formats = new Map<string, Intl.DateTimeFormat>();

/** `YYYY-MM-DD` in the zone. */
export function dayAt(at: number, timeZone = 'UTC'): string {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('sv', { timeZone });
  formats.set(timeZone, format);
  return format.format(at);
}

/** The first instant of the next day. It is searched for, because days vary in length and some have no midnight. */
export function nextDayAt(now: number, timeZone = 'UTC'): number {
  const today = dayAt(now, timeZone);
  let [early, late] = [now, now + 26 * HOUR_MS];
  while (late - early > 1) {
    const middle = Math.floor((early + late) / 2);
    if (dayAt(middle, timeZone) === today) early = middle;
    else late = middle;
  }
  return late;
}
