import type { Job } from './job.ts';
import type { Runner } from './runner.ts';

/** The dashboard's socket. The plane answers the text `ping` with `pong`, without waking. */
export const FEED_PATH = '/api/internal/feed';

/** What an open dashboard is told after each commit. Jobs are cut as in a list. */
export interface FleetNews {
  type: 'news';
  /** The plane's clock, in epoch milliseconds. */
  now: number;
  jobs: Job[];
  runners: Runner[];
  /** What else has changed and should be read again: `jobs` when there are too many to send, `runs`, `settings`… */
  topics: string[];
}
