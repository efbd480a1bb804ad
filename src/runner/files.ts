import { readFileSync, realpathSync } from 'node:fs';
import { errorCode, errorMessage } from './errors.ts';

// A folder counts as no file: `.env` is also a usual name for a Python virtual environment.
const NO_SUCH_FILE = ['ENOENT', 'ENOTDIR', 'EISDIR'];

/** The text of a file that its owner may or may not have written. */
export function readOptionalText(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (NO_SUCH_FILE.includes(errorCode(error) ?? '')) return undefined;
    throw new Error(`Cannot read ${path} (${errorMessage(error)}). Let this user read it, or remove it.`);
  }
}

/** The path with symlinks resolved, or as it is when there is nothing there. */
export function realPathOrSame(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
