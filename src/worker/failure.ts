import { Problem, type ProblemDocument, problem } from '../protocol/problem.ts';

const causesOf = (error: unknown): unknown[] =>
  error instanceof Error && error.cause ? [error, ...causesOf(error.cause)] : [error];

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const isFromStorage = (error: unknown): boolean =>
  /^(D1_|Network connection lost|Durable Object)/.test(messageOf(error)) || 'retryable' in Object(error);

/** Turns whatever was thrown into what the caller is told. */
export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  // Drizzle's own message holds the query's parameters, so only the innermost cause is shown or logged.
  const causes = causesOf(error);
  const cause = messageOf(causes.at(-1));
  if (/no such (table|column)/.test(cause)) {
    return problem(
      'not_configured',
      'The database is not migrated. Run: wrangler d1 migrations apply bifrost --remote',
    );
  }
  const isPassing = causes.some(isFromStorage);
  console.error('[plane]', isPassing ? cause : causes.at(-1));
  return isPassing
    ? problem('unavailable', `The plane could not reach its storage (${cause}). Send the request again.`)
    : problem('internal', `The plane met an error of its own (${cause}). Its log has the details.`);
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
