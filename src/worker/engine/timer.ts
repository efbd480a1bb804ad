import type { Database } from '../db/database.ts';
import type { Cycle } from './cycle.ts';
import type { Duty } from './duty.ts';
import type { LiveState, Query } from './memory.ts';

type EarliestQuery = Query & PromiseLike<{ at: number | null }[]>;

/** The earliest of the times that a table holds. Whoever writes such a time calls `dueBy`. */
export class Timer implements LiveState<{ at: number }> {
  constructor(
    private readonly earliest: (db: Database) => EarliestQuery,
    /** It can start work for a runner, whose machine should therefore be awake for it. */
    readonly startsWork = false,
  ) {}

  queries(db: Database) {
    return [this.earliest(db)];
  }

  build([[first]]: [Awaited<EarliestQuery>]) {
    return { at: first?.at ?? Infinity };
  }

  dueAt({ memory }: Cycle): number {
    return memory.of(this).at;
  }

  dueBy(cycle: Cycle, at: number | null): void {
    if (at === null) return;
    const state = cycle.memory.of(this);
    const bringForward = () => {
      state.at = Math.min(state.at, at);
    };
    bringForward();
    // If the timer fires in this cycle, it reads its next time from D1, which does not have this one yet.
    cycle.afterCommit(bringForward);
  }

  /** `fire` does what is due, or part of it, and gives the next stored time: `now` if more is due, null if none is. */
  duty(name: string, fire: (cycle: Cycle) => Promise<number | null>): Duty {
    const perform = async (cycle: Cycle) => {
      const state = cycle.memory.of(this);
      if (state.at > cycle.now) return false;
      state.at = (await fire(cycle)) ?? Infinity;
      cycle.afterCommit(() => state.at <= cycle.now && cycle.loop.wake());
      return true;
    };
    return { name, phase: 'time', timer: this, perform, nextAt: (cycle) => this.dueAt(cycle) };
  }
}
