// A runner that is started with a pasted line of variables keeps them, so that `bifrost runner` starts it again.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readOptionalText } from '../../runner/files.ts';
import { type Environment, homeOf } from '../machine-settings.ts';

interface Joining {
  BIFROST_URL: string;
  BIFROST_TOKEN: string;
  BIFROST_RUNNER_NAME: string;
}

export const joinedFile = (home: string): string => join(home, 'joined.json');

/** Newest first, and one for each name. */
function joinings(home: string): Joining[] {
  const text = readOptionalText(joinedFile(home)) ?? '[]';
  try {
    return [...JSON.parse(text)];
  } catch {
    throw new Error(`${joinedFile(home)} is damaged. Delete it, and start the runner with its token again.`);
  }
}

const save = (home: string, all: Joining[]) =>
  all.length > 0
    ? writeFileAtomic.sync(joinedFile(home), JSON.stringify(all), { mode: 0o600 })
    : rmSync(joinedFile(home), { force: true });

export const storeJoining = (home: string, joining: Joining): void =>
  save(home, [joining, ...joinings(home).filter((each) => each.BIFROST_RUNNER_NAME !== joining.BIFROST_RUNNER_NAME)]);

export const forgetJoinings = (home: string, exceptUrl?: string): void =>
  save(
    home,
    joinings(home).filter((each) => each.BIFROST_URL === exceptUrl),
  );

/** The variables of the newest joining that the settings do not contradict. Its token goes only to its own URL. */
export function joinedVariables(settings: Environment): Environment {
  if (settings.BIFROST_TOKEN) return {};
  const agrees = ([name, value]: [string, string]) => (settings[name] ?? value) === value;
  return { ...joinings(homeOf(settings)).find((joining) => Object.entries(joining).every(agrees)) };
}
