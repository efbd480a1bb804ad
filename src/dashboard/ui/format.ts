import prettyMs from 'pretty-ms';

export const duration = (ms: number, unitCount = 2): string =>
  prettyMs(Math.max(1, Math.round(ms / 1000)) * 1000, { unitCount });

export const compact = new Intl.NumberFormat('en', { notation: 'compact' }).format;

/** `rate_limited` as `Rate limited`. */
export const inWords = (name: string): string =>
  name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll('_', ' ');

const formatter = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (at: string | number) => format.format(new Date(at));
};

export const clockTime = formatter({ timeStyle: 'short' });
export const exactTime = formatter({ timeStyle: 'medium' });
export const calendarDay = formatter({ month: 'short', day: 'numeric' });
export const weekdayAndHour = formatter({ weekday: 'short', hour: 'numeric' });
export const fullTime = formatter({ dateStyle: 'medium', timeStyle: 'long' });

const DAY_AND_TIME = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' } as const;
const [inThisYear, inAnotherYear] = [formatter(DAY_AND_TIME), formatter({ ...DAY_AND_TIME, year: 'numeric' })];

export const dayAndTime = (at: string | number): string =>
  new Date(at).getFullYear() === new Date().getFullYear() ? inThisYear(at) : inAnotherYear(at);

export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
