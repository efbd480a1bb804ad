import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { decodeText, withLineFeeds } from '../../protocol/decode.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { UsageError } from '../exit.ts';
import { fileFault } from './file-fault.ts';

async function readBytes(source: Readable, name: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of source) {
      pieces.push(piece);
      size += piece.length;
      if (size > LIMITS.bodyBytes) break;
    }
  } catch (error) {
    throw new UsageError(`Cannot read ${name}: ${fileFault(error)}.`);
  }
  if (size > LIMITS.bodyBytes) {
    throw new UsageError(
      `${name} is over the limit of ${LIMITS.bodyBytes} bytes. Put long material in a file that the prompt names.`,
    );
  }
  return Buffer.concat(pieces);
}

const readText = async (source: Readable, name: string): Promise<string> =>
  withLineFeeds(decodeText(await readBytes(source, name), name));

/** For a program's output, which may have stray bytes. */
export const readStdinLoosely = async (): Promise<string> => String(await readBytes(process.stdin, 'Standard input'));

const readStdin = (): Promise<string> => readText(process.stdin, 'Standard input');

/** `/dev/stdin` is read as standard input, so that it counts as read. */
export const readTextFile = (path: string): Promise<string> =>
  path === '/dev/stdin' ? readStdin() : readText(createReadStream(path), path);

/** The words of a command line as one text, or stdin for `-`. */
export const wordsOrStdin = async (words: string[]): Promise<string> =>
  words.length === 1 && words[0] === '-' ? (await readStdin()).trimEnd() : words.join(' ');
