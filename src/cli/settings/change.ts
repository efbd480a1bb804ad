// Changes the plane's settings by paths such as `dayBudget.costUsd`. The plane checks the values.
import type { Client } from '../../client/client.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import { tell } from '../output/terminal.ts';
import { machineZone } from '../output/time-text.ts';
import { type Fields, fromPaths, isFields, overlay } from '../submission/overlay.ts';

const isEmpty = (value: unknown) => (isFields(value) ? Object.values(value).every(isEmpty) : value === undefined);

/** An undefined value clears its setting. */
export async function changeSettings(client: Client, values: [path: string, value: unknown][]): Promise<Settings> {
  const before = await client.settings.get();
  const named = fromPaths(values);
  // The plane replaces a whole field, so the parts that are not named go along.
  const after = overlay(before, named);
  const changes: Fields = Object.fromEntries(
    Object.keys(named).map((name) => [name, isEmpty(after[name]) ? null : after[name]]),
  );
  // A day's cap that began at midnight UTC would surprise almost everyone.
  const needsZone = Boolean(changes.dayBudget) && !after.timeZone;
  const settings = await client.settings.update(needsZone ? { ...changes, timeZone: machineZone() } : changes);
  if (needsZone)
    tell(`A day now begins at midnight in ${settings.timeZone}. To change that: bifrost settings set timeZone ZONE`);
  return settings;
}
