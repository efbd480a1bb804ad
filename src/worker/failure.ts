import { Problem, type ProblemCode, type ProblemDocument, problem } from '../protocol/problem.ts';
import { FREE_SPACE } from '../protocol/storage.ts';

const causesOf = (error: unknown): unknown[] =>
  error instanceof Error && error.cause ? [error, ...causesOf(error.cause)] : [error];

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Drizzle's own message holds the query's parameters, so only the innermost cause is shown or logged. */
export const causeOf = (error: unknown): string => messageOf(causesOf(error).at(-1));

/** D1 has turned down what was in a batch, so none of it has happened. */
export const isRefusedByDatabase = (error: unknown): boolean =>
  /SQLITE_(CONSTRAINT|TOOBIG|MISMATCH)|Exceeded maximum DB size|maximum account storage limit/.test(causeOf(error));

const isFromStorage = (error: unknown): boolean =>
  /^(D1_|Network connection lost|Durable Object)/.test(messageOf(error)) || 'retryable' in Object(error);

/** Faults that do not pass by asking again, by the words that D1, Durable Objects and SQLite have for them. */
const LASTING_FAULTS: [RegExp, ProblemCode, string][] = [
  [
    /no such (table|column)|has no column named/,
    'not_configured',
    'The database is not migrated. Run: wrangler d1 migrations apply DB --remote',
  ],
  [
    /free tier daily row (read|write) limit|in Durable Objects free tier/,
    'quota_spent',
    'The Cloudflare account has spent a daily quota of the free plan. Running jobs go on, and runners keep their output until the quota returns at 00:00 UTC. To go on sooner, move the account to Workers Paid.',
  ],
  [
    /Exceeded maximum DB size/,
    'database_full',
    `The plane's database is full: D1 holds 500 MB on the free plan, and 10 GB on Workers Paid. Running jobs go on, and runners keep their results until there is room. ${FREE_SPACE}`,
  ],
  [
    /maximum account storage limit/,
    'database_full',
    `The Cloudflare account's D1 databases together fill its storage. Delete one that it does not need. ${FREE_SPACE}`,
  ],
  [
    /SQLITE_FULL|database or disk is full/,
    'database_full',
    "The disk that holds the plane's database, in BIFROST_HOME, is full. Free some space there, and the plane goes on.",
  ],
];

export const upgrading = (): Problem => problem('unavailable', 'The plane is being upgraded. Send the request again.');

/** Turns whatever was thrown into what the caller is told. */
export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const causes = causesOf(error);
  const cause = causeOf(error);
  for (const [words, code, detail] of LASTING_FAULTS) if (words.test(cause)) return problem(code, detail);
  const isPassing = causes.some(isFromStorage);
  console.error('[plane]', isPassing ? cause : causes.at(-1));
  return isPassing
    ? problem('unavailable', `The plane could not reach its storage (${cause}). Send the request again.`)
    : problem('internal', `The plane met an error of its own (${cause}). Its log has the details.`);
}

/**
 * The runtime does not say why a Durable Object's own storage broke. On a full disk D1 is broken too, and does say.
 * Otherwise the object has been reset, and the next request gets a fresh one.
 */
export async function diagnose(error: unknown, d1: D1Database): Promise<Problem> {
  if (error instanceof Problem || !/^internal error/.test(causeOf(error))) return asProblem(error);
  const detail = `The plane could not reach its coordinator (${causeOf(error)}). Send the request again. If it lasts on a local plane, check that the disk has space.`;
  return d1
    .prepare('SELECT 1')
    .run()
    .then(() => problem('unavailable', detail), asProblem);
}

/** An answer from the coordinator. A refusal travels as a value, since RPC would log it as an uncaught exception. */
export type Answer<Value> = { value: Value } | { problem: ProblemDocument };

export const answer = <Value>(work: Promise<Value>): Promise<Answer<Value>> =>
  work.then(
    (value) => ({ value }),
    (error) => ({ problem: asProblem(error).document }),
  );

export function unwrap<Value>(answered: Answer<Value>): Value {
  if ('problem' in answered) throw new Problem(answered.problem);
  return answered.value;
}
