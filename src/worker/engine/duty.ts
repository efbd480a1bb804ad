import { causeOf } from '../failure.ts';
import type { Cycle } from './cycle.ts';
import type { Timer } from './timer.ts';

/**
 * The order of a cycle's duties: what time has brought, what follows from that and from the commands, who gets which
 * work, and who is told. One consequence can have another, so that phase repeats until nothing more follows.
 */
export const PHASES = ['time', 'consequences', 'dispatch', 'news'] as const;

/** What the coordinator does of its own accord, in every cycle. A duty that throws fails alone: see `duties.ts`. */
export interface Duty {
  /** A user may see it, in a sentence such as "The plane fails to NAME". */
  name: string;
  phase: (typeof PHASES)[number];
  /** Tells whether it had work. */
  perform(cycle: Cycle): boolean | Promise<boolean>;
  /** After a fault, does some of what it has missed since then, and tells whether there is more. */
  catchUp?(cycle: Cycle, since: number): Promise<boolean>;
  /** When it next has work, even if no command comes. */
  nextAt?(cycle: Cycle): number;
  timer?: Timer;
}

/** A duty that changes nothing, and only tells of what has been committed. If it throws, that still stands. */
export const afterEachCommit = (name: string, tell: (cycle: Cycle) => void): Duty => ({
  name,
  phase: 'news',
  perform(cycle) {
    cycle.afterCommit(() => {
      try {
        tell(cycle);
      } catch (error) {
        console.error(`[plane] Failed to ${name}: ${causeOf(error)}`);
      }
    });
    return false;
  },
});
