// Only what exists can be made read-only. So a folder with no file, which git does not see, stands where a job must not
// create something. Each command that relies on it has an empty folder in it, so only the last can take it away, whichever
// runners they have. Each is on record, so that a runner which was killed clears them at its next start.
import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode } from '../errors.ts';
import { inUse, sandboxFolder } from './folders.ts';

const HOLDER = 'bifrost-sandbox-';

export function isPlaceholder(path: string): boolean {
  try {
    const names = lstatSync(path).isDirectory() ? readdirSync(path) : [];
    return names.length > 0 && names.every((name) => name.startsWith(HOLDER));
  } catch {
    return false;
  }
}

function release(record: string): void {
  const paths = readFileSync(record, 'utf8').split('\0').filter(Boolean);
  for (const folder of paths.flatMap((path) => [join(path, basename(record)), path])) {
    try {
      rmdirSync(folder);
    } catch {
      // Another command holds it, or the folder's owner has put something there.
    }
  }
  rmSync(record);
}

/** Makes those of the paths that are missing. The returned function takes them away, unless another job needs them. */
export function holdPlaces(paths: string[], stateFolder: string): () => void {
  const ours = paths.filter((path) => isPlaceholder(path) || !lstatSync(path, { throwIfNoEntry: false }));
  const holder = HOLDER + randomUUID();
  const record = join(inUse(sandboxFolder(stateFolder, 'placeholders')), holder);
  writeFileSync(record, ours.join('\0'));
  for (const path of ours) {
    try {
      mkdirSync(join(path, holder), { recursive: true });
    } catch (error) {
      // Where the runner may not write, neither may its job.
      if (errorCode(error) !== 'EROFS') throw error;
    }
  }
  return () => release(record);
}

export function clearPlaceholders(stateFolder: string): void {
  const folder = sandboxFolder(stateFolder, 'placeholders');
  for (const name of existsSync(folder) ? readdirSync(folder) : []) release(join(folder, name));
}
