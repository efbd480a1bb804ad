import { perCycle } from '../engine/cycle.ts';
/** What dashboards should read again after this cycle, beyond jobs and runners. */
export const topicsOf = perCycle(() => new Set<string>());
