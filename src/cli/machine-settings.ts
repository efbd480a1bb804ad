// A flag is another way to set a variable, so that everything past this file reads one environment.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from './exit.ts';
import type { Globals } from './program.ts';

export type Environment = Record<string, string | undefined>;

const DEFAULT_PORT = 4003;

const withoutBlanks = (environment: Environment): Environment =>
  Object.fromEntries(
    Object.entries(environment).filter(
      ([name, value]) => value?.trim() || (value === '' && !name.startsWith('BIFROST_')),
    ),
  );

/** The process's environment with the flags laid over it. A blank setting counts as unset. */
export const environmentWith = ({ url, token, home }: Globals, moreFlags: Environment = {}): Environment => ({
  ...withoutBlanks(process.env),
  ...withoutBlanks({ BIFROST_URL: url, BIFROST_TOKEN: token, BIFROST_HOME: home, ...moreFlags }),
});

/** No shell has expanded a `~` that comes from a file. */
export const absolutePath = (typed: string): string => resolve(typed.replace(/^~(?=$|[\\/])/, homedir));

export const defaultHome = (): string => join(homedir(), '.bifrost');

export const homeOf = ({ BIFROST_HOME }: Environment): string =>
  BIFROST_HOME ? absolutePath(BIFROST_HOME.trim()) : defaultHome();

export function createHome(environment: Environment): string {
  const home = homeOf(environment);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot create ${home} (${code}). Set BIFROST_HOME to a folder that this user can write.`);
  }
  return home;
}

export function addressOf({ BIFROST_HOST = '127.0.0.1', BIFROST_PORT = `${DEFAULT_PORT}` }: Environment) {
  const port = Number(BIFROST_PORT);
  if (!/^\d+$/.test(BIFROST_PORT.trim()) || port > 65_535) {
    throw new UsageError(
      `BIFROST_PORT (--port) must be a number from 0 to 65535, not ${JSON.stringify(BIFROST_PORT)}.`,
    );
  }
  return { host: BIFROST_HOST.trim().replace(/^\[(.*)\]$/, '$1'), port };
}
