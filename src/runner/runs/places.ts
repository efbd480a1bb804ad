// The runner's owner has the last word on where a process comes from and works.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isInside } from '../../protocol/folders.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ProcessMessage, RunOrder } from '../../protocol/runs/exchange.ts';
import { cutMiddle, shellWord } from '../../protocol/text.ts';
import { realPathOrSame } from '../files.ts';
import type { Owner } from '../owner/owner.ts';
import { isFolder, isPrivate } from '../workspace/roots.ts';

const failed = (error: string): ProcessMessage => ({
  type: 'failed',
  error: cutMiddle(error, LIMITS.errorChars),
  effectIds: [],
});

function missing(what: string, path: string, { settings }: Owner): ProcessMessage {
  const error = `There is no ${what} at ${path} on ${settings.name}. Put it there, or create the run again with the right path.`;
  return { type: 'missing', error };
}

function outsideRoots(path: string, { roots, home }: Owner): ProcessMessage | undefined {
  const real = realPathOrSame(path);
  if (isPrivate(real, home)) return failed(`${real} is among Bifrost's own files, where no run may work. Move it.`);
  if (roots.some((root) => isInside(real, root.path))) return undefined;
  const command = `bifrost root add ${shellWord(isFolder(real) ? real : dirname(real))}`;
  return failed(`${path} leads to ${real}, outside this runner's roots. To allow it, run on its machine: ${command}`);
}

export const folderFault = (folder: string, owner: Owner): ProcessMessage | undefined =>
  isFolder(folder) ? outsideRoots(folder, owner) : missing('folder', folder, owner);

export const entryFault = (entry: string, owner: Owner): ProcessMessage | undefined =>
  existsSync(entry) && !isFolder(entry) ? outsideRoots(entry, owner) : missing('process file', entry, owner);

/** It need not be there yet, so the nearest folder around it says where it leads. */
export function runsDirFault({ runsDir }: Pick<RunOrder, 'runsDir'>, owner: Owner): ProcessMessage | undefined {
  if (runsDir === undefined) return undefined;
  const path = resolve(runsDir);
  return existsSync(path) ? outsideRoots(path, owner) : runsDirFault({ runsDir: dirname(path) }, owner);
}
