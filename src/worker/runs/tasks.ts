import { check, isPlainObject } from '../../protocol/fields.ts';
import { isAbsoluteFolder } from '../../protocol/folders.ts';
import { JobRequest } from '../../protocol/job-request.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { withoutPromise } from '../../protocol/loop.ts';
import { jsonIn } from '../../protocol/runs/json-in.ts';
import { RunValue } from '../../protocol/runs/limits.ts';
import type { JobRow } from '../jobs/schema.ts';
import { usesPatterns } from './json-schema.ts';
import type { RunRow } from './schema.ts';
import { withDefaults } from './task-defaults.ts';

export const DEFAULT_RETRIES = 2;

export type Outcome<Value> = { value: Value; error?: undefined } | { error: string };

export const answerRule = (schema: unknown): string =>
  `Your last message must be one JSON value and nothing else, and must match this JSON Schema:\n${JSON.stringify(schema)}`;

function placed(payload: Record<string, unknown>, folder: string): Record<string, unknown> {
  const cwd = payload.cwd ?? '';
  if (payload.project || payload.repo || typeof cwd !== 'string' || isAbsoluteFolder(cwd)) return payload;
  return { ...payload, cwd: cwd ? `${folder}/${cwd}` : folder };
}

function checked(job: unknown): Outcome<JobRequest> {
  const result = check(JobRequest, job, 'The job');
  return result.errors ? { error: result.errors.map(({ message }) => message).join(' ') } : result;
}

/** The job goes through the same checks as a client's. */
export function taskRequest(job: unknown, schema: unknown, run: RunRow): Outcome<JobRequest> {
  const given =
    isPlainObject(job) && isPlainObject(job.payload) ? { ...job, payload: placed(job.payload, run.folder) } : job;
  const own = checked(given);
  const request = own.error === undefined && run.tasks ? checked(withDefaults(own.value, run)) : own;
  if (request.error !== undefined) return request;
  const { payload, after } = request.value;
  if (after) return { error: 'A task takes no after. Await the other task first.' };
  if (payload.attachments) return { error: "A task takes no attachments. Name a file in the run's folder." };
  if (schema === undefined) return request;
  if (usesPatterns(schema))
    return { error: 'A schema cannot have pattern or patternProperties. Check that in the process.' };
  if (payload.backend === 'shell') return request;
  const prompt = [payload.prompt, answerRule(schema)].filter(Boolean).join('\n\n');
  return checked({ ...request.value, payload: { ...payload, prompt } });
}

/** A text that was cut can fall a few characters short of its limit. */
const CUT_SLACK = 4;

export function answerOf({ lastMessage, output }: JobRow): Outcome<unknown> {
  const [text, limit] = lastMessage === null ? [output ?? '', LIMITS.outputChars] : [lastMessage, LIMITS.messageChars];
  // An autopilot job has to end its answer with its promise.
  const parsed = jsonIn(withoutPromise(text));
  if (parsed.error !== undefined) {
    if (text.length < limit - CUT_SLACK) return parsed;
    return { error: `It is over the limit of ${limit} characters. Keep long material in a file, and give its name.` };
  }
  const error = check(RunValue, parsed.value, 'It').errors?.[0]?.message;
  return error === undefined ? parsed : { error };
}
