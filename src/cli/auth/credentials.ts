// Tokens that are made or kept on this machine.

import { randomBytes } from 'node:crypto';
import writeFileAtomic from 'write-file-atomic';
import { type Connection, loginFile } from '../connection.ts';
import { forgetJoinings } from '../daemon/joined.ts';

export const newAdminToken = (): string => `bf_${randomBytes(32).toString('hex')}`;

export const writeSecret = (path: string, text: string): void =>
  writeFileAtomic.sync(path, `${text}\n`, { mode: 0o600 });

/** From then on `bifrost runner` uses the login too, unless it has joined that same plane. */
export function storeLogin(home: string, { url, token }: Connection): void {
  writeSecret(loginFile(home), JSON.stringify({ url, token }));
  forgetJoinings(home, url);
}
