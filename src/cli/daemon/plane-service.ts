import { accessSync, chmodSync, constants, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { isLoopback, networkUrl } from '../../local/address.ts';
import { requirePlane } from '../../local/installation.ts';
import { startPlane } from '../../local/plane.ts';
import { readOptionalText } from '../../runner/files.ts';
import { startOf } from '../../runner/process/process-table.ts';
import { newAdminToken, writeSecret } from '../auth/credentials.ts';
import { type Connection, clientOf, connectionFile } from '../connection.ts';
import { addressOf } from '../machine-settings.ts';
import type { Globals } from '../program.ts';
import type { Daemon } from './daemon.ts';

export interface LocalPlane {
  url: string;
  token: string;
  host: string;
  /** Whether only this machine can reach it. */
  isPrivate: boolean;
  /** Signs one browser in. */
  dashboardUrl: string;
  /** Where the admin token came from. */
  tokenSource: string;
}

export const addPlaneOptions = (command: Command): Command =>
  command
    .option('-p, --port <port>', 'where the plane listens; 0 picks a free port (BIFROST_PORT, default 4003)')
    .option('--host <address>', 'its address (BIFROST_HOST, default 127.0.0.1)');

/** A folder that has other things in it, such as /tmp, is not ours to close. What we keep there is private itself. */
function makePrivate(home: string): void {
  try {
    accessSync(home, constants.W_OK);
    if (readdirSync(home).length === 0) chmodSync(home, 0o700);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(
      `Cannot keep data in ${home} (${code}). Set BIFROST_HOME to a folder that this user owns and can write.`,
    );
  }
}

export async function startLocalPlane({ settings, home, log, keep }: Daemon, flags: Globals): Promise<LocalPlane> {
  requirePlane();
  if (flags.url)
    log.warn('--url has no effect on a plane that starts here. Give --host and --port, or use: bifrost runner');
  const { host, port } = addressOf(settings);
  makePrivate(home);
  const tokenFile = join(home, 'token');
  const given = settings.BIFROST_TOKEN?.trim();
  if (given && /[^!-~]/.test(given)) {
    throw new Error('BIFROST_TOKEN can hold only ASCII letters, digits and punctuation, since it is sent in a header.');
  }
  const known = given || readOptionalText(tokenFile)?.trim();
  const token = known || newAdminToken();
  log.hide(token);

  const plane = await startPlane({ home, host, port, token, environment: settings, log, startOf });
  keep(plane);
  // Written only now, so that a start that is refused leaves the running plane's files as they are.
  if (!known) writeSecret(tokenFile, token);
  const connection: Connection = { url: plane.url, token, networkUrl: networkUrl(host, plane.url) };
  writeSecret(connectionFile(home), JSON.stringify(connection));
  // A plane whose database takes no writes can make no link, but still has its records to show.
  const { url: dashboardUrl } = await clientOf(connection)
    .sessions.link()
    .catch(() => plane);
  return {
    url: plane.url,
    token,
    dashboardUrl,
    host,
    isPrivate: isLoopback(host),
    tokenSource: given ? 'BIFROST_TOKEN' : tokenFile,
  };
}
