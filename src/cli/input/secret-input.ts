// A secret is never an argument, which the shell's history and the process list would show.
import { createInterface } from 'node:readline/promises';
import { EXIT } from '../exit.ts';
import { tell } from '../output/terminal.ts';
import { wordsOrStdin } from './text-input.ts';

/** With no output, readline echoes nothing. */
async function askUnseen(what: string): Promise<string> {
  const keyboard = createInterface({ input: process.stdin, terminal: true });
  keyboard.on('SIGINT', () => process.exit(EXIT.interrupted));
  tell(`Paste ${what} (it is not shown), then press Enter:`);
  for await (const line of keyboard) {
    keyboard.close();
    return line;
  }
  return '';
}

export const readSecret = async (what: string): Promise<string> =>
  (await (process.stdin.isTTY ? askUnseen(what) : wordsOrStdin(['-']))).trim();
