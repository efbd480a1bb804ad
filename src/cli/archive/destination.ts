import { randomBytes } from 'node:crypto';
import { createWriteStream, rmSync, statSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { EXIT, UsageError } from '../exit.ts';
import { fileFault } from '../input/file-fault.ts';

/** The file gets its name only once it is whole, so a failed export never replaces a good one. */
async function replaceFile(path: string, lines: AsyncIterable<string>): Promise<void> {
  const partial = `${path}.${randomBytes(4).toString('hex')}.partial`;
  const discard = () => rmSync(partial, { force: true });
  const leave = () => {
    discard();
    process.exit(EXIT.interrupted);
  };
  process.once('SIGINT', leave).once('SIGTERM', leave);
  try {
    await pipeline(lines, createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }));
    await rename(partial, path);
  } finally {
    discard();
    process.off('SIGINT', leave).off('SIGTERM', leave);
  }
}

export async function writeArchive(path: string, lines: AsyncIterable<string>): Promise<void> {
  if (path === '-') return pipeline(lines, process.stdout, { end: false });
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    await (existing && !existing.isFile() ? pipeline(lines, createWriteStream(path)) : replaceFile(path, lines));
  } catch (error) {
    if (!('errno' in Object(error))) throw error;
    throw new UsageError(`Cannot write ${path}: ${fileFault(error)}.`);
  }
}
