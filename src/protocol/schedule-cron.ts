import { Cron as Croner } from 'croner';
import { z } from 'zod';

export const Cron = z.string();

/** The next `count` times after `after`, in epoch milliseconds. */
export const nextTimes = (cron: string, timeZone: string, after: number, count: number): number[] =>
  new Croner(cron, { timezone: timeZone }).nextRuns(count, new Date(after)).map(Number);
