// A schedule's job, as `schedule change` leaves it.
import { nearMiss, quoted } from '../../protocol/fields.ts';
import type { JobInput } from '../../protocol/job-request.ts';
import type { Schedule } from '../../protocol/schedule.ts';
import { UsageError } from '../exit.ts';
import { jobFromFile, movesJob, type Overrides, promptField } from './draft.ts';
import { JOB_FLAGS } from './job-flags.ts';
import { type Fields, withoutPath } from './overlay.ts';

type SavedJob = Schedule['job'];

function pathOfFlag(typed: string): string {
  const paths = new Map([...JOB_FLAGS].map(([path, option]) => [option.name(), path]));
  const name = typed.toLowerCase().replace(/^--/, '');
  const path = paths.get(name);
  if (path) return path;
  const hint = nearMiss(name, [...paths.keys()]);
  throw new UsageError(`--without takes names of the job's flags, such as verify, not ${quoted(typed)}.${hint}`);
}

/** A new prompt takes the place of the old one, or else of the topic or command that was the whole task. */
function withNewPrompt({ type, payload }: SavedJob, prompt: string, flags: Overrides): Fields {
  if (payload.prompt && (payload.command || payload.topic)) return { prompt };
  const field = promptField(prompt, flags.job.type ?? type, { backend: payload.backend, ...flags.payload });
  return { prompt: undefined, topic: undefined, command: undefined, [field]: prompt };
}

/** Takes the flags named in `without` off, and lays the others over. Undefined if none of that is asked for. */
export function changedJob(
  saved: SavedJob,
  prompt: string,
  flags: Overrides,
  without: string[] = [],
): JobInput | undefined {
  const job = without.map(pathOfFlag).reduce(withoutPath, saved) as SavedJob;
  const payload = { ...(prompt && withNewPrompt(job, prompt, flags)), ...flags.payload };
  if (Object.keys({ ...flags.job, ...payload }).length + without.length === 0) return undefined;
  const changed = jobFromFile(job, { ...flags, payload }) as JobInput;
  // Where it works is not for this machine to fill in or to resolve, unless a flag says so.
  return movesJob(flags) ? changed : { ...changed, payload: { ...changed.payload, cwd: job.payload.cwd } };
}
