// What the commands for runs take.
import { basename } from 'node:path';
import type { z } from 'zod';
import { check } from '../../protocol/fields.ts';
import { UsageError } from '../exit.ts';
import { readTextFile, wordsOrStdin } from '../input/text-input.ts';

export const RUN_ID = [
  '<id>',
  "the run's id, a unique prefix of it, or its folder .a5c/runs/ID",
  (typed: string) => basename(typed),
] as const;

export const STEP = ['<effect>', "the step's effect id, or its key"] as const;

export const JSON_SOURCE = 'a JSON file, - for stdin, or the JSON itself if it starts with { or [';

export async function readJson(source: string | undefined): Promise<unknown> {
  if (source === undefined) return undefined;
  const isFile = source !== '-' && !/^\s*[{[]/.test(source);
  const text = isFile ? await readTextFile(source) : await wordsOrStdin([source]);
  try {
    return JSON.parse(text);
  } catch (error) {
    const fault = text.trim() ? (error as Error).message : 'it is empty';
    throw new UsageError(`${isFile ? source : 'The value'} is not JSON: ${fault}`);
  }
}

/** For a value that is used here, and so is not checked by the plane. */
export function checked<Schema extends z.ZodType>(schema: Schema, typed: unknown, name: string): z.output<Schema> {
  const result = check(schema, typed, name);
  if (result.errors) throw new UsageError(result.errors[0]?.message);
  return result.value;
}
