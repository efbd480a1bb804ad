// An archive that can be read twice: once to check it, and once to send it.
import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { UsageError } from '../exit.ts';
import { fileFault } from '../input/file-fault.ts';

const HEAD_BYTES = 64_000;

export interface ArchiveSource {
  name: string;
  head(): Promise<Buffer>;
  lines(): AsyncIterable<string>;
  close(): Promise<void>;
}

/** The copy has no name, so nothing of it stays behind however the command ends. */
async function copyOf(pipe: Readable): Promise<FileHandle> {
  const path = join(tmpdir(), `bifrost-${randomUUID()}`);
  try {
    const copy = await open(path, 'wx+', 0o600);
    await unlink(path);
    await writeFile(copy, pipe);
    return copy;
  } catch (error) {
    throw new Error(`Cannot keep a copy of the archive in ${tmpdir()} (TMPDIR): ${fileFault(error)}.`);
  }
}

async function openFile(path: string): Promise<FileHandle> {
  const file = await open(path).catch((error) => {
    throw new UsageError(`Cannot read ${path}: ${fileFault(error)}.`);
  });
  const kind = await file.stat();
  if (kind.isDirectory()) throw new UsageError(`Cannot read ${path}: it is a folder.`);
  return kind.isFile() ? file : copyOf(file.createReadStream());
}

export async function openSource(path: string): Promise<ArchiveSource> {
  const file = await (path === '-' ? copyOf(process.stdin) : openFile(path));
  return {
    name: path === '-' ? 'Standard input' : path,
    async head() {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(HEAD_BYTES), position: 0 });
      return buffer.subarray(0, bytesRead);
    },
    lines: () => file.readLines({ start: 0, autoClose: false }),
    close: () => file.close(),
  };
}
