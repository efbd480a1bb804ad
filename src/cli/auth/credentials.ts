// Tokens that are made or kept on this machine.
import { randomBytes } from 'node:crypto';
import writeFileAtomic from 'write-file-atomic';
import { type Connection, loginFile } from '../connection.ts';

export const newAdminToken = (): string => `bf_${randomBytes(32).toString('hex')}`;

export const writeSecret = (path: string, text: string): void =>
  writeFileAtomic.sync(path, `${text}\n`, { mode: 0o600 });

export const storeLogin = (home: string, { url, token }: Connection): void =>
  writeSecret(loginFile(home), JSON.stringify({ url, token }));
