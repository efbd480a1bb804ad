import { execFile } from 'node:child_process';
import { readFileSync, readlinkSync, realpathSync, statfsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { decodeText, withLineFeeds } from '../protocol/decode.ts';
import { errorCode, errorMessage } from './errors.ts';

// A folder counts as no file: `.env` is also a usual name for a Python virtual environment.
const NO_SUCH_FILE = ['ENOENT', 'ENOTDIR', 'EISDIR'];

function readOptionalBytes(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (NO_SUCH_FILE.includes(errorCode(error) ?? '')) return undefined;
    throw new Error(`Cannot read ${path} (${errorMessage(error)}). Let this user read it, or remove it.`);
  }
}

/** The text of a file that Bifrost may have written, and that a crash may have cut anywhere. */
export function readOptionalText(path: string): string | undefined {
  const bytes = readOptionalBytes(path);
  return bytes && new TextDecoder().decode(bytes);
}

/** The text of a file that the runner's owner may have written. Throws unless it is UTF-8. */
export function readOwnersText(path: string): string | undefined {
  const bytes = readOptionalBytes(path);
  return bytes && withLineFeeds(decodeText(bytes, path));
}

/** The path with symlinks resolved, or as it is when there is nothing there. */
export function realPathOrSame(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

const MOST_LINKS = 40;

/** The real path of what need not exist yet, as with a link to a file that a write would create. */
export function leadsTo(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = leadsTo(dirname(path), links);
    const place = join(parent, basename(path));
    try {
      return links < MOST_LINKS ? leadsTo(resolve(parent, readlinkSync(place)), links + 1) : place;
    } catch {
      return place;
    }
  }
}

/** The folder, and then each that holds it. */
export const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];

/** Deletes what a job has written, even folders that forbid it, as those of Go's cache do. */
export async function removeAll(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true });
  await remove().catch(() => promisify(execFile)('/bin/chmod', ['-R', 'u+rwx', path]).then(remove, remove));
}

/** On the disk that holds the path. */
export function freeBytes(path: string): number {
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

/** How a command in `folder` would name the file. A name such as `token` is too common alone, so its folder's goes with it. */
export const tellingName = (path: string, folder: string): string =>
  dirname(path) === folder ? basename(path) : join(basename(dirname(path)), basename(path));
