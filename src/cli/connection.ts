// Which plane a command or a runner talks to, and with which token.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, createClient } from '../client/client.ts';
import { planeUrl } from '../client/transport.ts';
import { localUrl } from '../local/address.ts';
import { UsageError } from './exit.ts';
import type { Globals } from './program.ts';
import { quickFetch } from './quick-fetch.ts';
import { addressOf, type Environment, environmentWith, homeOf } from './settings.ts';

export interface Connection {
  url: string;
  token?: string;
}

export const connectionFile = (home: string): string => join(home, 'connection.json');

function storedConnection(home: string): Connection | undefined {
  const path = connectionFile(home);
  try {
    const { url, token } = JSON.parse(readFileSync(path, 'utf8'));
    return { url: planeUrl(url), token: token.trim() };
  } catch (error) {
    const { code = 'damaged' } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new Error(
      `Cannot read ${path} (${code}). Set BIFROST_URL and BIFROST_TOKEN, or write it again with: bifrost up`,
    );
  }
}

function checkedUrl(typed: string): string {
  try {
    return planeUrl(typed);
  } catch (error) {
    throw new UsageError(`${(error as Error).message} Check --url or BIFROST_URL.`);
  }
}

export function connectionOf(environment: Environment): Connection {
  const { BIFROST_URL, BIFROST_PORT, BIFROST_TOKEN: token } = environment;
  if (BIFROST_URL && token) return { url: checkedUrl(BIFROST_URL), token };

  const stored = storedConnection(homeOf(environment));
  const { host, port } = addressOf(environment);
  const namesPort = BIFROST_PORT && port !== 0 && !stored?.url.endsWith(`:${port}`);
  const url = checkedUrl(BIFROST_URL ?? (stored && !namesPort ? stored.url : localUrl(host, port)));
  // `localhost` may also mean ::1, where another program could listen, so the stored spelling is the one used.
  const isStored = stored && [url, url.replace('//localhost:', '//127.0.0.1:')].includes(stored.url);
  return isStored ? { url: stored.url, token: token ?? stored.token } : { url, token };
}

export const connect = (flags: Globals): Client =>
  createClient({ ...connectionOf(environmentWith(flags)), fetch: quickFetch });
