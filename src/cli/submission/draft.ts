// Puts a job together from a prompt or a saved job, the flags, and the folder that the user is in.
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { isAbsoluteFolder } from '../../protocol/folders.ts';
import { JOB_TYPES, type JobType } from '../../protocol/job-types.ts';
import { UsageError } from '../exit.ts';
import { absolutePath } from '../machine-settings.ts';
import { type Fields, isFields, overlay } from './overlay.ts';

export interface Overrides {
  job: Fields;
  payload: Fields;
}

const lowerCased = (value: unknown) => String(value).trim().toLowerCase();

export const isShell = ({ backend }: Fields): boolean => lowerCased(backend) === 'shell';

/** An absolute folder that is not here may well be on a runner, so it is sent as it is. */
function realFolder(typed: string, from: string): string {
  const path = typed.startsWith('~') ? absolutePath(typed) : resolve(from, typed);
  if (existsSync(path)) return realpathSync.native(path);
  if (isAbsoluteFolder(typed)) return typed;
  throw new UsageError(`There is no folder at ${path}. For a folder on another machine, give its absolute path.`);
}

/** A relative folder is taken from `from`. With none, it is the current folder. */
function withRealFolder(payload: Fields, from = '.'): Fields {
  if (payload.repo) return payload;
  const cwd = payload.cwd ?? process.cwd();
  return payload.project || typeof cwd !== 'string' ? payload : { ...payload, cwd: realFolder(cwd, from) };
}

function impliedType({ topic, depth, mode, command, backend, maxIterations }: Fields): JobType {
  if (topic || depth) return 'research';
  if (mode) return 'clara';
  if (maxIterations) return 'autopilot';
  return command || isShell({ backend }) ? 'workflow' : 'session';
}

export const hasTask = (payload: Fields): boolean =>
  Object.values(JOB_TYPES).some(({ taskFields }) => taskFields.some((field) => field in payload));

/** The field that the words of a command line go into. */
export function promptField(prompt: string | undefined, type: unknown, { backend, command }: Fields): string {
  const isCommand = lowerCased(type) === 'workflow' && (isShell({ backend }) || prompt?.startsWith('/'));
  return isCommand && !command ? 'command' : 'prompt';
}

export function jobFromPrompt(prompt: string | undefined, { job, payload }: Overrides): Fields {
  const type = job.type ?? impliedType(payload);
  return { ...job, type, payload: withRealFolder({ [promptField(prompt, type, payload)]: prompt, ...payload }) };
}

export const movesJob = ({ payload }: Overrides): boolean =>
  ['cwd', 'project', 'repo'].some((place) => place in payload);

/** Flags win over the file, whose folder is `from`, but `--after` adds to it. What is no job is left for the plane to describe. */
export function jobFromFile(saved: unknown, flags: Overrides, from = '.'): unknown {
  if (!isFields(saved) || !isFields(saved.payload ?? {})) return saved;
  const isMoved = movesJob(flags);
  const place = isMoved && { cwd: undefined, project: undefined, repo: undefined };
  const after = saved.after && flags.job.after ? { after: [saved.after, flags.job.after].flat() } : {};
  const job = overlay(saved, { ...flags.job, ...after, payload: { ...place, ...flags.payload } });
  const payload = job.payload as Fields;
  return { ...job, type: job.type ?? impliedType(payload), payload: withRealFolder(payload, isMoved ? '.' : from) };
}
