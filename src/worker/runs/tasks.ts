// From what a process asks for to a job, and from that job's end to the task's result.
import { type Schema, Validator } from '@cfworker/json-schema';
import { check, isPlainObject, quoted } from '../../protocol/fields.ts';
import { isAbsoluteFolder } from '../../protocol/folders.ts';
import { JobRequest } from '../../protocol/job-request.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { withoutPromise } from '../../protocol/loop.ts';
import { RunValue } from '../../protocol/runs/limits.ts';
import { cutEnd } from '../../protocol/text.ts';
import type { JobRow } from '../jobs/schema.ts';

export const DEFAULT_RETRIES = 2;

export type Outcome<Value> = { value: Value; error?: undefined } | { error: string };

const usesPatterns = (schema: unknown): boolean =>
  typeof schema === 'object' &&
  schema !== null &&
  Object.entries(schema).some(
    ([keyword, inner]) =>
      (keyword === 'pattern' && typeof inner === 'string') || keyword === 'patternProperties' || usesPatterns(inner),
  );

/** In JSON Schema 2020-12 `format` only annotates, and the library's check of a URL can take minutes. */
const withoutFormats = (schema: unknown): Schema =>
  JSON.parse(JSON.stringify(schema), (keyword, inner) =>
    keyword === 'format' && typeof inner === 'string' ? undefined : inner,
  );

/** How the value misses the schema, if it does. */
export function missOf(value: unknown, schema: unknown): string | undefined {
  try {
    const { errors } = new Validator(withoutFormats(schema), '2020-12').validate(value);
    const found = errors.slice(-3).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    return errors.length > 0 ? cutEnd(found.join(' '), 2000) : undefined;
  } catch (error) {
    return `The schema cannot be used: ${cutEnd((error as Error).message, 200)}`;
  }
}

export const answerRule = (schema: unknown): string =>
  `Your last message must be one JSON value and nothing else, and must match this JSON Schema:\n${JSON.stringify(schema)}`;

function placed(payload: Record<string, unknown>, folder: string): Record<string, unknown> {
  const cwd = payload.cwd ?? '';
  if (payload.project || typeof cwd !== 'string' || isAbsoluteFolder(cwd)) return payload;
  return { ...payload, cwd: cwd ? `${folder}/${cwd}` : folder };
}

function checked(job: unknown): Outcome<JobRequest> {
  const result = check(JobRequest, job, 'The job');
  return result.errors ? { error: result.errors.map(({ message }) => message).join(' ') } : result;
}

/** The job goes through the same checks as a client's. */
export function taskRequest(job: unknown, schema: unknown, folder: string): Outcome<JobRequest> {
  const given =
    isPlainObject(job) && isPlainObject(job.payload) ? { ...job, payload: placed(job.payload, folder) } : job;
  const request = checked(given);
  if (request.error !== undefined) return request;
  const { payload, after } = request.value;
  if (after) return { error: 'A task takes no after. Await the other task first.' };
  if (schema === undefined) return request;
  // One slow regular expression would stop the coordinator for everybody.
  if (usesPatterns(schema))
    return { error: 'A schema cannot have pattern or patternProperties. Check that in the process.' };
  if (payload.backend === 'shell') return request;
  const prompt = [payload.prompt, answerRule(schema)].filter(Boolean).join('\n\n');
  return checked({ ...request.value, payload: { ...payload, prompt } });
}

/** Agents like to put JSON in a fenced block, whatever they are told. */
function jsonIn(text: string): Outcome<unknown> {
  for (const candidate of [text, text.split('```').at(-2)?.replace(/^json/i, '')]) {
    try {
      return { value: JSON.parse(candidate?.trim() ?? '') };
    } catch {
      // The next candidate may be.
    }
  }
  return { error: text.trim() ? `It is not JSON: ${quoted(text.trim())}` : 'It is empty.' };
}

/** A text that was cut can fall a few characters short of its limit. */
const CUT_SLACK = 4;

export function valueOfJob({ lastMessage, output }: JobRow, schema: unknown): Outcome<unknown> {
  const [text, limit] = lastMessage === null ? [output ?? '', LIMITS.outputChars] : [lastMessage, LIMITS.messageChars];
  // An autopilot job has to end its answer with its promise.
  const parsed = jsonIn(withoutPromise(text));
  if (parsed.error !== undefined) {
    if (text.length < limit - CUT_SLACK) return parsed;
    return { error: `It is over the limit of ${limit} characters. Keep long material in a file, and give its name.` };
  }
  const error = check(RunValue, parsed.value, 'It').errors?.[0]?.message ?? missOf(parsed.value, schema);
  return error === undefined ? parsed : { error };
}
