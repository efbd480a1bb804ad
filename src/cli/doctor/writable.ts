import { existsSync, mkdtempSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../../runner/errors.ts';

/** The path itself if it exists, or else the folder in which it would be created. */
export const nearestExisting = (path: string): string =>
  existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));

/** The system's code for why nothing can be created in the folder. Only trying tells: modes do not bind root. */
export function writeFault(folder: string): string | undefined {
  try {
    rmdirSync(mkdtempSync(join(folder, '.bifrost-doctor-')));
  } catch (error) {
    return errorCode(error);
  }
}
