// Building blocks for what users send. They take values as people type them, and their errors say what is allowed.
import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { cutEnd, squeezed } from './text.ts';

export const quoted = (value: unknown): string => cutEnd(JSON.stringify(value) ?? 'nothing', 80);

export const letters = (word: string): string => [...word].sort().join('');

export function nearMiss(word: string, allowed: readonly string[]): string {
  const typed = squeezed(word.slice(0, 80));
  const candidates = allowed.map(squeezed);
  const best =
    candidates.find((name) => typed.length > 2 && name.startsWith(typed)) ??
    candidates.find((name) => letters(name) === letters(typed)) ??
    closest(typed, candidates);
  if (!best || !(best.startsWith(typed) || distance(typed, best) <= Math.max(2, best.length / 3))) return '';
  return ` Did you mean "${allowed[candidates.indexOf(best)]}"?`;
}

/** One of a fixed list of words, in any letter case. */
export function oneOf<const Words extends readonly [string, ...string[]]>(words: Words) {
  const error = ({ input }: { input?: unknown }) =>
    input === undefined
      ? `is required. Allowed: ${words.join(', ')}.`
      : `cannot be ${quoted(input)}.${typeof input === 'string' ? nearMiss(input, words) : ''} Allowed: ${words.join(', ')}.`;
  return z.preprocess(
    (word: Words[number]) => (typeof word === 'string' ? word.trim().toLowerCase() : word),
    z.enum(words, { error }),
  );
}

/** An object that refuses unknown fields. Null, as a blank line of YAML gives, counts as absent unless it is allowed. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape, nested?: { under: string; names: string[] }) {
  const names = Object.keys(shape);
  const strict = z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const [name = ''] = issue.keys;
      if (nested?.names.includes(name)) return `has no field ${quoted(name)}. That belongs in ${nested.under}.`;
      return `has no field ${quoted(name)}.${nearMiss(name, names)} Allowed: ${names.join(', ')}.`;
    },
  });
  return z.preprocess(
    (value: z.input<typeof strict>) =>
      isPlainObject(value) && Object.values(value).includes(null)
        ? Object.fromEntries(
            Object.entries(value).filter(([name, field]) => field !== null || shape[name] instanceof z.ZodNullable),
          )
        : value,
    strict,
  );
}

export const isPlainObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function wholeNumber(min: number, max: number) {
  const error = ({ input }: { input?: unknown }) =>
    `must be a whole number from ${min} to ${max}, not ${quoted(input)}.`;
  return z.preprocess(
    (value: number) => (typeof value === 'string' && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value),
    z.int({ error, abort: true }).min(min, { error }).max(max, { error }),
  );
}

/** Text that must match `pattern`, which `rule` puts into words. */
export const matching = (pattern: RegExp, rule: string) =>
  z
    .string()
    .trim()
    .regex(pattern, { error: ({ input }) => `cannot be ${quoted(input)}: it ${rule}.` });

/** The name of a runner, a root, a label or a token. */
export const Name = matching(
  /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:@=+ -]{0,99}$/u,
  'starts with a letter or digit and has up to 100 letters, digits, spaces and _ . : @ = + -',
);

/** Text with something in it. */
export const Prose = z.string().regex(/\S/, 'is empty.');

const isoInstant = z.iso.datetime({ offset: true });

/** An instant with its zone, given back in UTC. A time without a zone is ambiguous, so it is refused. */
export const Instant = z
  .string()
  .meta({ format: 'date-time' })
  .transform((typed, context) => {
    const iso = typed
      .trim()
      .toUpperCase()
      .replace(/^(\d{4}-\d\d-\d\d) /, '$1T')
      .replace(/ ?(UTC|GMT)$/, 'Z')
      .replace(/ ?([+-]\d\d):?(\d\d)$/, '$1:$2')
      .replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00');
    // An offset can carry a time past the years that have four digits.
    const utc = isoInstant.safeParse(iso).success ? new Date(iso).toISOString() : '';
    if (/^\d/.test(utc)) return utc;
    context.addIssue(`must be an ISO 8601 time with its zone, such as 2026-03-01T22:00:00Z, not ${quoted(typed)}.`);
    return z.NEVER;
  });

/** Words for the issues that no schema describes itself. Each continues a sentence that starts with the field. */
const describe: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_type') {
    if (issue.input === undefined) return 'is required.';
    const expected = { string: 'text', boolean: 'true or false', array: 'a list', number: 'a number' };
    return `must be ${expected[issue.expected as keyof typeof expected] ?? `an ${issue.expected}`}, not ${quoted(issue.input)}.`;
  }
  const [one, many] =
    issue.origin === 'string'
      ? [' character', ' characters']
      : issue.origin === 'array'
        ? [' entry', ' entries']
        : ['', ''];
  if (issue.code === 'too_big') return `${one ? 'can have' : 'can be'} at most ${issue.maximum}${many}.`;
  if (issue.code === 'too_small')
    return `${one ? 'needs' : 'must be'} at least ${issue.minimum}${issue.minimum === 1 ? one : many}.`;
  return undefined;
};

export interface FieldError {
  /** Such as `payload.backend` or `[3].type`. Empty for the value as a whole. */
  field: string;
  path: PropertyKey[];
  /** A whole sentence that names the field. */
  message: string;
}

export type Checked<Value> = { value: Value; errors?: undefined } | { errors: FieldError[] };

/** Parses `input`. `whole` is what messages call the value itself, such as "The body". */
export function check<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  whole: string,
): Checked<z.output<Schema>> {
  const parsed = schema.safeParse(input, { error: describe });
  if (parsed.success) return { value: parsed.data };
  // A misspelt field explains a missing one, so it is told first.
  const issues = parsed.error.issues.toSorted(
    (a, b) => Number(b.code === 'unrecognized_keys') - Number(a.code === 'unrecognized_keys'),
  );
  return {
    errors: issues.slice(0, 10).map(({ path, message }) => {
      const field = z.core.toDotPath(
        path.flatMap((key): PropertyKey[] => (typeof key === 'string' ? key.split('.') : [key])),
      );
      return { field, path, message: `${field || whole} ${message}` };
    }),
  };
}

function canonicalZone(name: string): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name.trim() }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** An IANA time zone, in any letter case. */
export const TimeZone = z.string().transform((name, context) => {
  const zone = canonicalZone(name);
  if (zone) return zone;
  context.addIssue(`must be a time zone such as Europe/Berlin or UTC, not ${quoted(name)}.`);
  return z.NEVER;
});
