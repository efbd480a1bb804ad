// What sandboxes keep among a runner's files. Jobs write there, so nothing of it is ever run outside.
import { mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { realPathOrSame } from '../files.ts';
import { pruneFolder } from '../prune.ts';

/** Since their last use. */
const KEEP_MS = 30 * 24 * 3600 * 1000;
const PRUNED = ['caches', 'homes', 'sessions'] as const;

type Kind = (typeof PRUNED)[number] | 'commands' | 'placeholders' | 'setup-hosts';

export const sandboxFolder = (stateFolder: string, kind: Kind): string =>
  join(realPathOrSame(stateFolder), 'sandbox', kind);

/** Makes the folder, marks it as in use, and gives its real path. */
export function inUse(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  utimesSync(folder, new Date(), new Date());
  return realPathOrSame(folder);
}

export async function pruneSandboxes(stateFolder: string, now: number): Promise<void> {
  for (const kind of PRUNED) await pruneFolder(sandboxFolder(stateFolder, kind), now - KEEP_MS);
}
