import type { Settings } from '../../protocol/plane-settings.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { releaseHolds } from '../fleet/holds.ts';
import { expiryTimer } from '../retention/store.ts';
import { topicsOf } from '../streams/topics.ts';
import { saveSetting, settingsInMemory, settingsOf } from './store.ts';

/** Sets each of the `named` settings to its value in `values`, and clears those that have none. */
export function changeSettings(cycle: Cycle, named: string[], values: Settings): Settings {
  const kept = Object.entries(settingsOf(cycle)).filter(([name]) => !named.includes(name));
  cycle.memory.of(settingsInMemory).current = { ...Object.fromEntries(kept), ...values };
  cycle.write(...named.map((name) => saveSetting(cycle.db, name, values[name as keyof Settings])));
  if (named.includes('reservePercent')) {
    for (const runner of fleetOf(cycle).all) releaseHolds(cycle, runner, ({ kind }) => kind === 'reserve');
  }
  if (named.includes('logDays') || named.includes('recordDays')) expiryTimer.dueBy(cycle, cycle.now);
  topicsOf(cycle).add('settings');
  return settingsOf(cycle);
}
