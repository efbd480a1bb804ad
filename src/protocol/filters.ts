// What the queries of lists have in common.
import { z } from 'zod';
import { oneOf, wholeNumber } from './fields.ts';

/** Any of the words, with commas between them. */
export const someOf = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z
    .string()
    .transform((list) => list.split(',').filter((word) => word.trim()))
    .pipe(z.array(z.string().pipe(oneOf(words) as z.ZodType<Words[number], string>)));

export const pageCursor = (form: RegExp) => z.string().regex(form, 'must be the nextCursor of an earlier page.');

/** The `seq` of the last entry that was read. */
export const SeqCursor = wholeNumber(0, Number.MAX_SAFE_INTEGER);
