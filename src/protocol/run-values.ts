import { z } from 'zod';
import { RUN_LIMITS } from './run-limits.ts';
import { jsonBytes } from './text.ts';

const nestsDeeper = (value: unknown, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => nestsDeeper(inner, depth - 1)));

/** Any JSON within the limits. */
export const jsonWithin = (maxBytes: number) =>
  z
    .unknown()
    .refine((value) => !nestsDeeper(value, RUN_LIMITS.valueDepth), {
      error: `is nested more than ${RUN_LIMITS.valueDepth} levels deep.`,
      abort: true,
    })
    .refine(
      (value) => jsonBytes(value ?? null) <= maxBytes,
      `is over the limit of ${maxBytes} bytes. Keep long material in a file, and pass its name.`,
    );

export const RunValue = jsonWithin(RUN_LIMITS.valueBytes);
