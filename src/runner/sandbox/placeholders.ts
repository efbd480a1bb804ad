// Only what exists can be made read-only. So an empty folder, which git does not see, stands where a job must not
// create something. Each is on record, so that a runner which was killed clears them at its next start.
import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../errors.ts';
import { inUse, sandboxFolder } from './folders.ts';

const pathsIn = (record: string): string[] => readFileSync(record, 'utf8').split('\0').filter(Boolean);

const recordsIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

function release(record: string): void {
  const paths = pathsIn(record);
  rmSync(record);
  const inOthersUse = recordsIn(dirname(record)).flatMap(pathsIn);
  for (const path of paths.filter((each) => !inOthersUse.includes(each))) {
    try {
      rmdirSync(path);
    } catch {
      // The folder's owner has put something there.
    }
  }
}

/** Makes those of the paths that are missing. The returned function takes them away, unless another job needs them. */
export function holdPlaces(paths: string[], stateFolder: string): () => void {
  const folder = inUse(sandboxFolder(stateFolder, 'placeholders'));
  const standing = recordsIn(folder).flatMap(pathsIn);
  const ours = paths.filter((path) => standing.includes(path) || !lstatSync(path, { throwIfNoEntry: false }));
  const record = join(folder, randomUUID());
  writeFileSync(record, ours.join('\0'));
  for (const path of ours) {
    try {
      mkdirSync(path, { recursive: true });
    } catch (error) {
      // Where the runner may not write, neither may its job.
      if (errorCode(error) !== 'EROFS') throw error;
    }
  }
  return () => release(record);
}

export function clearPlaceholders(stateFolder: string): void {
  for (const record of recordsIn(sandboxFolder(stateFolder, 'placeholders'))) release(record);
}
