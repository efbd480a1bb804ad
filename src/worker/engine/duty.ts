import type { JobRow } from '../jobs/schema.ts';
import type { Turn } from './cycle.ts';
import type { TimerName } from './snapshot.ts';

/** Work that is due at a time kept in D1. Whoever writes such a time calls `turn.dueBy`. */
export interface Timer {
  name: TimerName;
  /** Does what is due, or part of it, and gives the next stored time: `turn.now` if more is due, null if none is. */
  fire(turn: Turn): Promise<number | null>;
}

/** What follows from jobs having ended. It is committed together with their endings, and may end further jobs. */
export type Reaction = (turn: Turn, ended: JobRow[]) => Promise<void>;
