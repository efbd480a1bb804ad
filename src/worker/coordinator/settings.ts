import type { Settings } from '../../protocol/plane-settings.ts';
import { saveSetting } from '../store/settings.ts';
import type { Turn } from './turn.ts';

/** Sets each of the `named` settings to its value in `values`, and clears those that have none. */
export function changeSettings(turn: Turn, named: string[], values: Settings): Settings {
  const kept = Object.entries(turn.memory.settings).filter(([name]) => !named.includes(name));
  turn.memory.settings = { ...Object.fromEntries(kept), ...values };
  turn.write(...named.map((name) => saveSetting(turn.db, name, values[name as keyof Settings])));
  return turn.memory.settings;
}
