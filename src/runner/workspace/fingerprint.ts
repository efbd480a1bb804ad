import { createHash, randomUUID } from 'node:crypto';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

const MOST_ENTRIES = 50_000;
const SKIPPED = ['.git', 'node_modules'];

/** Changes whenever a file in the folder does. A folder that is too large to look through always seems changed. */
export async function fingerprint(folder: string, skipped: readonly string[]): Promise<string> {
  const hash = createHash('sha256');
  const folders = [folder];
  let entries = 0;
  for (const parent of folders) {
    const names = (await readdir(parent).catch(() => [])).filter((name) => !SKIPPED.includes(name));
    const paths = names.map((name) => join(parent, name)).filter((path) => !skipped.includes(path));
    entries += paths.length;
    if (entries > MOST_ENTRIES) return randomUUID();
    const stats = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)));
    for (const [index, path] of paths.entries()) {
      const stat = stats[index];
      if (stat?.isDirectory()) folders.push(path);
      hash.update(stat?.isDirectory() ? `${path}\0` : `${path}\0${stat?.size} ${stat?.ctimeMs}\0`);
    }
  }
  return hash.digest('hex');
}
