// The plane's day, by which usage is counted and capped.
const HOUR_MS = 3_600_000;

/** `YYYY-MM-DD` in the zone. */
export const dayAt = (at: number, timeZone = 'UTC'): string => new Date(at).toLocaleDateString('sv', { timeZone });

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
