// Standard input beside a prompt. It is never read unasked, since a `while read` loop has its next lines there.
import { fstatSync } from 'node:fs';
import { Option } from 'commander';
import { UsageError } from '../exit.ts';
import { wordsOrStdin } from './text-input.ts';

export const stdinOption = (): Option => new Option('--stdin', 'add standard input to the prompt');

export async function withPipedText(prompt: string): Promise<string> {
  const piped = await wordsOrStdin(['-']);
  if (!piped) throw new UsageError('Standard input is empty, so --stdin has nothing to add.');
  return prompt ? `${prompt}\n\n${piped}` : piped;
}

/** A warning, if something was piped in and nothing has read it. */
export function unreadPipe(): string[] {
  const input = fstatSync(0);
  const isFed = input.isFIFO() || (input.isFile() && input.size > 0);
  if (!isFed || process.stdin.readableEnded) return [];
  return ['Standard input was not read. To add it to the prompt, give --stdin. To silence this, add </dev/null.'];
}

/** Undefined where none is given. */
export async function followUpPrompt(words: string[], { stdin }: { stdin?: boolean }): Promise<string | undefined> {
  const typed = words.length > 0 ? await wordsOrStdin(words) : undefined;
  return stdin && !process.stdin.readableEnded ? withPipedText(typed ?? '') : typed;
}
