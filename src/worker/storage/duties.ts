import type { Duty } from '../engine/duty.ts';
import { liveState } from '../engine/memory.ts';
import { notify } from '../notifications/outbox.ts';
import { topicsOf } from '../streams/topics.ts';
import { DAY_MS } from '../time.ts';
import { storageOf } from './rules.ts';
import { lastWarnedAt, saveWarning } from './store.ts';

/** It is read only once the database is nearly full. */
export const lastWarning = liveState(
  () => [],
  (): { at?: number } => ({}),
);

/** Once a day, for as long as it holds. */
export const warnOfFilling: Duty = {
  name: 'warn that its database is filling',
  phase: 'time',
  async perform(cycle) {
    const { warning } = storageOf(cycle.loop.databaseBytes ?? 0, cycle.variables);
    if (!warning) return false;
    const last = cycle.memory.of(lastWarning);
    last.at ??= await lastWarnedAt(cycle.db);
    if (cycle.now - last.at < DAY_MS) return false;
    last.at = cycle.now;
    cycle.write(...saveWarning(cycle.db, cycle.now));
    cycle.afterCommit(() => console.warn(`[plane] ${warning}`));
    notify(cycle, { type: 'database_filling', data: { text: warning } });
    topicsOf(cycle).add('storage');
    return true;
  },
};
