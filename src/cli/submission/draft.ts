// Puts a job together from a prompt or a saved job, the flags, and the folder that the user is in.
import { existsSync, realpathSync } from 'node:fs';
import { isAbsoluteFolder } from '../../protocol/folders.ts';
import { JOB_TYPES, type JobType } from '../../protocol/job-types.ts';
import { UsageError } from '../exit.ts';
import { absolutePath } from '../settings.ts';
import type { Fields } from './job-flags.ts';

export interface Overrides {
  job: Fields;
  payload: Fields;
}

const isFields = (value: unknown): value is Fields => typeof value === 'object' && !!value && !Array.isArray(value);

const word = (value: unknown) => String(value).trim().toLowerCase();

/** An absolute folder that is not here may well be on a runner, so it is sent as it is. */
function realFolder(typed: string): string {
  const path = absolutePath(typed);
  if (existsSync(path)) return realpathSync.native(path);
  if (isAbsoluteFolder(typed)) return typed;
  throw new UsageError(`There is no folder at ${path}. For a folder on another machine, give its absolute path.`);
}

function placed(payload: Fields): Fields {
  const cwd = payload.cwd ?? '.';
  return payload.project || typeof cwd !== 'string' ? payload : { ...payload, cwd: realFolder(cwd) };
}

function impliedType({ topic, depth, mode, command, backend }: Fields): JobType {
  if (topic || depth) return 'research';
  if (mode) return 'clara';
  return command || word(backend) === 'shell' ? 'workflow' : 'session';
}

export const hasTask = (payload: Fields): boolean =>
  Object.values(JOB_TYPES).some(({ taskFields }) => taskFields.some((field) => field in payload));

export function jobFromPrompt(prompt: string | undefined, { job, payload }: Overrides): Fields {
  const type = job.type ?? impliedType(payload);
  const isCommand = word(type) === 'workflow' && (word(payload.backend) === 'shell' || prompt?.startsWith('/'));
  const field = isCommand && !payload.command ? 'command' : 'prompt';
  return { ...job, type, payload: placed({ [field]: prompt, ...payload }) };
}

/** Flags win over the file. What is no job at all is left for the plane to describe. */
export function jobFromFile(saved: unknown, { job, payload }: Overrides): unknown {
  if (!isFields(saved) || !isFields(saved.payload)) return saved;
  const movedByFlags = ('cwd' in payload || 'project' in payload) && { cwd: undefined, project: undefined };
  return { ...saved, ...job, payload: placed({ ...saved.payload, ...movedByFlags, ...payload }) };
}
