// Which plane a command or a runner talks to, and with which token.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, createClient } from '../client/client.ts';
import { nodeFetch } from '../client/node-fetch.ts';
import { planeUrl } from '../client/transport.ts';
import { localUrl } from '../local/address.ts';
import { UsageError } from './exit.ts';
import { addressOf, type Environment, environmentWith, homeOf } from './machine-settings.ts';
import type { Globals } from './program.ts';

export interface Connection {
  url: string;
  token?: string;
  /** Where other machines find a local plane that listens on every address. */
  networkUrl?: string;
}

/** The plane that last started in this home. */
export const connectionFile = (home: string): string => join(home, 'connection.json');

/** The plane from `bifrost login`, which comes before the local one. */
export const loginFile = (home: string): string => join(home, 'login.json');

function readConnection(path: string, command: string): Connection | undefined {
  try {
    const { url, token, networkUrl } = JSON.parse(readFileSync(path, 'utf8'));
    return { url: planeUrl(url), token: token.trim(), networkUrl };
  } catch (error) {
    const { code = 'damaged' } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new Error(
      `Cannot read ${path} (${code}). Set BIFROST_URL and BIFROST_TOKEN, or write it again with: bifrost ${command}`,
    );
  }
}

export const storedLogin = (home: string) => readConnection(loginFile(home), 'login URL');

export const storedLocalPlane = (home: string) => readConnection(connectionFile(home), 'up');

export function checkedUrl(typed: string, advice = 'Check --url or BIFROST_URL.'): string {
  try {
    return planeUrl(typed);
  } catch (error) {
    throw new UsageError(`${(error as Error).message} ${advice}`);
  }
}

export function connectionOf(environment: Environment): Connection {
  const { BIFROST_URL, BIFROST_PORT, BIFROST_TOKEN: token } = environment;
  if (BIFROST_URL && token) return { url: checkedUrl(BIFROST_URL), token };

  const home = homeOf(environment);
  const [login, local] = [storedLogin(home), storedLocalPlane(home)];
  const { host, port } = addressOf(environment);
  const namesPort = BIFROST_PORT && port !== 0 && !local?.url.endsWith(`:${port}`);
  const url = checkedUrl(BIFROST_URL ?? login?.url ?? (local && !namesPort ? local.url : localUrl(host, port)));
  // `localhost` may also mean ::1, where another program could listen, so the stored spelling is the one used.
  const spellings = [url, url.replace('//localhost:', '//127.0.0.1:')];
  const stored = [login, local].find((each) => each && spellings.includes(each.url));
  return stored ? { ...stored, token: token ?? stored.token } : { url, token };
}

export const clientOf = (
  connection: Connection & { timeoutMs?: number },
  environment: Environment = process.env,
): Client => createClient({ ...connection, fetch: nodeFetch(environment) });

export const connect = (flags: Globals): Client => clientOf(connectionOf(environmentWith(flags)));
