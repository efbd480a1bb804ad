// Whether anything in a folder has changed. One that is too large to look through always seems to have.
import { createHash, randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

const MOST_ENTRIES = 50_000;
const SKIPPED = ['.git', 'node_modules'];

async function entriesOf(folder: string, skipped: readonly string[]) {
  const entries: { path: string; stat?: Stats }[] = [
    { path: folder, stat: await lstat(folder).catch(() => undefined) },
  ];
  for (const parent of entries) {
    if (!parent.stat?.isDirectory()) continue;
    const names = (await readdir(parent.path).catch(() => [])).filter((name) => !SKIPPED.includes(name));
    const paths = names.map((name) => join(parent.path, name)).filter((path) => !skipped.includes(path));
    if (entries.length + paths.length > MOST_ENTRIES) return undefined;
    entries.push(
      ...(await Promise.all(paths.map(async (path) => ({ path, stat: await lstat(path).catch(() => undefined) })))),
    );
  }
  return entries;
}

/** Changes whenever a file in the folder does. */
export async function fingerprint(folder: string, skipped: readonly string[]): Promise<string> {
  const entries = await entriesOf(folder, skipped);
  const lines = entries?.map(({ path, stat }) =>
    stat?.isDirectory() ? path : `${path} ${stat?.size} ${stat?.ctimeMs}`,
  );
  return lines ? createHash('sha256').update(lines.join('\0')).digest('hex') : randomUUID();
}

/** For where no fingerprint was taken beforehand. `time` is in epoch milliseconds on this machine's clock. */
export async function hasChangedSince(folder: string, skipped: readonly string[], time: number): Promise<boolean> {
  return (await entriesOf(folder, skipped))?.some(({ stat }) => !stat || stat.ctimeMs > time) ?? true;
}
