import { resolve } from 'node:path';
import { Problem } from '../../protocol/problem.ts';
import { Secrets } from '../../runner/agents/secrets.ts';
import { errorMessage } from '../../runner/errors.ts';
import { clientOf, connectionOf } from '../connection.ts';
import { settingsFrom } from '../daemon/daemon.ts';
import { joinedVariables } from '../daemon/joined.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import type { Globals } from '../program.ts';
import { CHECKS } from './check-list.ts';
import { type Check, type Finding, faultFrom, fine, type Observations } from './finding.ts';

export interface NamedFinding extends Finding {
  name: string;
}

function settingsOf(flags: Globals): ReturnType<typeof settingsFrom> {
  try {
    return settingsFrom(flags);
  } catch {
    // The check of `.env` names what is wrong with it.
    const environment = environmentWith(flags);
    return { environment, envFile: resolve('.env'), settings: environment };
  }
}

async function gather(flags: Globals): Promise<Observations> {
  const known = settingsOf(flags);
  const plane: Observations['plane'] = {};
  try {
    const own = connectionOf(known.settings);
    const connection = own.token ? own : connectionOf({ ...joinedVariables(known.settings), ...known.settings });
    plane.token = connection.token;
    plane.client = clientOf(connection, known.settings);
    const askedAt = Date.now();
    plane.health = await plane.client.health();
    plane.askedBetween = [askedAt, Date.now()];
    if (connection.token) plane.runners = await plane.client.runners.list();
  } catch (error) {
    plane.error = error;
  }
  return { ...known, home: homeOf(known.settings), plane };
}

async function findingsOf(check: Check, observations: Observations): Promise<Finding[]> {
  try {
    return await check(observations);
  } catch (error) {
    if (error instanceof Problem && error.code === 'forbidden') return [fine("Not checked with a runner's token.")];
    return [faultFrom(errorMessage(error), 'Mend that, then look again: bifrost doctor')];
  }
}

/** Runs every check. No finding has a secret in it, whatever an agent or a server said. */
export async function examine(flags: Globals) {
  const observations = await gather(flags);
  const secrets = new Secrets({ ...observations.settings, STORED_TOKEN: observations.plane.token });
  const lists = await Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) =>
      (await findingsOf(check, observations)).map(
        ({ ok, detail, fix, mend }): NamedFinding => ({
          name,
          ok,
          detail: secrets.mask(detail),
          fix: fix && secrets.mask(fix),
          mend,
        }),
      ),
    ),
  );
  return { observations, secrets, findings: lists.flat() };
}

export type Examination = Awaited<ReturnType<typeof examine>>;
