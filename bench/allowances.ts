// Cloudflare's free plan, for a day.
import { rounded } from './figures.ts';

export type Counts = Record<string, number>;

export const DAY_SECONDS = 86_400;
export const CRON_TICKS = 288;
/** The coordinator sleeps only after 10 idle seconds. */
export const MOST_WAKINGS = DAY_SECONDS / 10;

/** Each allowance, and what counts against it. An object is billed 128 MB. */
const ALLOWANCES: Record<string, [number, (counts: Counts) => number]> = {
  'Worker requests': [100_000, (counts) => counts.workerRequests],
  'Durable Object requests': [100_000, (counts) => counts.objectRequests + counts.socketMessages],
  'D1 rows read': [5_000_000, (counts) => counts.rowsRead],
  'D1 rows written': [100_000, (counts) => counts.rowsWritten],
  'Durable Object GB-s': [13_000, (counts) => (counts.awakeMs / 1000) * 0.128],
};

/** The sum of the counts, each so many times. */
export const weighted = (...terms: [times: number, counts: Counts][]): Counts =>
  Object.fromEntries(
    Object.keys(terms[0][1]).map((name) => [
      name,
      terms.reduce((sum, [times, counts]) => sum + times * counts[name], 0),
    ]),
  );

/** As often as the coordinator can wake, what it reads and writes in doing so. */
export const wakings = (cronAfterSleep: Counts): Counts => ({
  ...weighted([MOST_WAKINGS, cronAfterSleep]),
  workerRequests: CRON_TICKS,
  objectRequests: CRON_TICKS,
});

/** How many of `each` fit into a day beside `fixed`, by each allowance. */
export const roomFor = (each: Counts, fixed: Counts) =>
  Object.fromEntries(
    Object.entries(ALLOWANCES).map(([name, [allowed, used]]) => [
      name,
      {
        each: rounded(used(each)),
        besides: rounded(used(fixed)),
        fit: Math.floor((allowed - used(fixed)) / used(each)),
      },
    ]),
  );

export const fewest = (room: ReturnType<typeof roomFor>) => Math.min(...Object.values(room).map(({ fit }) => fit));
