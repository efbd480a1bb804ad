// On the free plan an invocation has 50 subrequests and 50 queries, and notifications and the cycle need some of them.
// So visits share an allowance, and when that is spent they wait for the next alarm, which brings a new one.
import type { Loop } from '../engine/loop.ts';
import { forgeTimer } from './store.ts';

export const UNITS_AN_ALARM = 30;
const NEXT_ALARM_MS = 20;

export class Allowance {
  #left = 0;
  #renewal?: PromiseWithResolvers<void>;

  constructor(private readonly loop: Loop) {}

  async spend(units: number): Promise<void> {
    while (this.#left < units) {
      const isFirst = !this.#renewal;
      this.#renewal ??= Promise.withResolvers();
      const { promise } = this.#renewal;
      if (isFirst) await this.loop.run((cycle) => forgeTimer.dueBy(cycle, cycle.now + NEXT_ALARM_MS));
      await promise;
    }
    this.#left -= units;
  }

  renew(): void {
    this.#left = UNITS_AN_ALARM;
    this.#renewal?.resolve();
    this.#renewal = undefined;
  }
}
