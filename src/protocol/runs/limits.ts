import { z } from 'zod';
import { jsonBytes } from '../text.ts';

/** Every stated limit of a run. */
export const RUN_LIMITS = {
  /** Steps and log lines of one run. */
  steps: 10_000,
  keyChars: 200,
  questionChars: 4000,
  /** Inputs, an output, a schema or any other value in the journal, measured as JSON. */
  valueBytes: 500_000,
  schemaBytes: 50_000,
  valueDepth: 40,
  /** Processes that one runner keeps loaded. */
  processes: 32,
} as const;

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
