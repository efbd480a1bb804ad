import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { removeAll } from './files.ts';

/** Deletes what has not changed in a folder since `epochMs`. */
export async function pruneFolder(folder: string, epochMs: number): Promise<void> {
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    const path = join(folder, name);
    if ((await stat(path)).mtimeMs < epochMs) await removeAll(path);
  }
}
