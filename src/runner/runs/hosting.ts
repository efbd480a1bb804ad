import type { Log } from '../log.ts';
import type { Owner } from '../owner/owner.ts';

/** What a runner gives the runs that it holds. */
export interface Hosting {
  owner: Owner;
  stateFolder: string;
  log: Log;
  /** There may be something to tell the plane. */
  changed(): void;
}
