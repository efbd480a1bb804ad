// Standard input beside a prompt. It is never read unasked, since a `while read` loop has its next lines there.
import { fstatSync } from 'node:fs';
import { Option } from 'commander';
import { UsageError } from '../exit.ts';
import { wordsOrStdin } from './text-input.ts';

export const stdinOption = (): Option => new Option('--stdin', 'add standard input to the prompt');

/** With `--stdin`, the prompt and then what was piped in, unless that is the prompt already. */
export async function withPipedText(prompt: string | undefined, { stdin }: { stdin?: boolean }) {
  if (!stdin || process.stdin.readableEnded) return prompt;
  const piped = await wordsOrStdin(['-']);
  if (!piped) throw new UsageError('Standard input is empty, so --stdin has nothing to add.');
  return prompt ? `${prompt}\n\n${piped}` : piped;
}

/** The advice where `--stdin` is not taken. */
export const AS_THE_PROMPT = 'To make it the prompt, give - for that.';

/** A warning, if something was piped in and nothing has read it. */
export function unreadPipe(advice = 'To add it to the prompt, give --stdin.'): string[] {
  const input = fstatSync(0);
  const isFed = input.isFIFO() || (input.isFile() && input.size > 0);
  if (!isFed || process.stdin.readableEnded) return [];
  return [`Standard input was not read. ${advice} To silence this, add </dev/null.`];
}

/** Undefined where none is given. */
export const followUpPrompt = async (words: string[], options: { stdin?: boolean }): Promise<string | undefined> =>
  withPipedText(words.length > 0 ? await wordsOrStdin(words) : undefined, options);
