import type { Settings } from '../../protocol/plane-settings.ts';
import type { Turn } from '../engine/cycle.ts';
import { releaseHolds } from '../fleet/holds.ts';
import { saveSetting } from './store.ts';

/** Sets each of the `named` settings to its value in `values`, and clears those that have none. */
export function changeSettings(turn: Turn, named: string[], values: Settings): Settings {
  const kept = Object.entries(turn.memory.settings).filter(([name]) => !named.includes(name));
  turn.memory.settings = { ...Object.fromEntries(kept), ...values };
  turn.write(...named.map((name) => saveSetting(turn.db, name, values[name as keyof Settings])));
  if (named.includes('reservePercent')) {
    for (const runner of turn.memory.allRunners) releaseHolds(turn, runner, ({ kind }) => kind === 'reserve');
  }
  if (named.includes('logDays') || named.includes('recordDays')) turn.dueBy('retention', turn.now);
  turn.topics.add('settings');
  return turn.memory.settings;
}
