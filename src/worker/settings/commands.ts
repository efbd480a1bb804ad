import { patched } from '../../protocol/merge-patch.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { releaseHolds } from '../fleet/holds.ts';
import { requireKnownBackends } from '../fleet/known-backends.ts';
import { expiryTimer } from '../retention/store.ts';
import { topicsOf } from '../streams/topics.ts';
import { saveSetting, settingsInMemory, settingsOf } from './store.ts';

/** Null once its last part has been cleared. */
function withPart(setting: unknown, part: string, value: unknown): unknown {
  const parts = patched(setting, { [part]: value }) as object;
  return Object.keys(parts).length > 0 ? parts : null;
}

/** Each change is of a setting or of a part of one, such as `dayBudget.costUsd`. Null clears it. */
export function changeSettings(cycle: Cycle, changes: Record<string, unknown>): Settings {
  if (typeof changes.defaultBackend === 'string')
    requireKnownBackends(cycle, [['defaultBackend', changes.defaultBackend]]);
  const before = settingsOf(cycle);
  const values = new Map<string, unknown>(Object.entries(before));
  for (const [path, given] of Object.entries(changes)) {
    const [name = '', part] = path.split('.');
    const value = part ? withPart(values.get(name), part, given) : given;
    if (value === null) values.delete(name);
    else values.set(name, value);
    cycle.write(saveSetting(cycle.db, name, values.get(name)));
  }
  const after: Settings = Object.fromEntries(values);
  cycle.memory.of(settingsInMemory).current = after;

  if ((after.reservePercent ?? 0) < (before.reservePercent ?? 0)) {
    for (const runner of fleetOf(cycle).all) releaseHolds(cycle, runner, ({ kind }) => kind === 'reserve');
  }
  if ('logDays' in changes || 'recordDays' in changes) expiryTimer.dueBy(cycle, cycle.now);
  topicsOf(cycle).add('settings');
  return after;
}
