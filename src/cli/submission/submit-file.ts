// Queues the jobs of a file, all or none, and tells each fault with its line.

import { dirname } from 'node:path';
import type { Client } from '../../client/client.ts';
import type { CreateOptions } from '../../client/jobs.ts';
import type { Job } from '../../protocol/job.ts';
import type { JobInput } from '../../protocol/job-request.ts';
import { UsageError } from '../exit.ts';
import { attaching } from '../files/attach.ts';
import { parseChecklist } from './checklist.ts';
import { jobFromFile, type Overrides } from './draft.ts';
import { type FieldFault, inFlagTerms, reworded } from './flag-faults.ts';
import { type JobFile, parseJobFile } from './job-file.ts';
import { type Fields, valueAt } from './overlay.ts';
import { withStartTime } from './start-time.ts';
import { parseStories } from './stories.ts';

async function drafts(client: Client, file: JobFile, path: string, flags: Overrides): Promise<JobInput[]> {
  const jobs: unknown[] = [];
  const attach = attaching(client);
  for (const [index, saved] of file.jobs.entries()) {
    const onLineOf = async <Value>(field: string, read: () => Value) => {
      try {
        return await read();
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        throw new UsageError(`${path}, line ${file.lineOf(index, field)}: ${error.message}`);
      }
    };
    const timed: Fields = flags.job.scheduledAt
      ? saved
      : await onLineOf('scheduledAt', () => withStartTime(saved, 'at'));
    const draft = () => jobFromFile(timed, flags, dirname(path));
    const job = 'cwd' in flags.payload ? draft() : await onLineOf('payload.cwd', draft);
    const fromFile = () => onLineOf('payload.attachments', () => attach(job, dirname(path)));
    jobs.push(await ('attachments' in flags.payload ? attach(job) : fromFile()));
  }
  return jobs as JobInput[];
}

function onItsLine(file: JobFile, path: string, { field, message }: FieldFault): string {
  const [, index = 0, inJob = ''] = /^(?:\[(\d+)\])?(.*)$/s.exec(field) ?? [];
  // The message may name a field within the one at fault.
  const [, unknown, firstWord] = /^ (?:has no field "([^"]*)"|(\S+))/.exec(message.slice(field.length)) ?? [];
  const line = file.lineOf(Number(index), `${inJob}.${unknown ?? firstWord ?? ''}`);
  const words = message.replace(/^\[\d+\] /, 'The job ').replace(/^(\[\d+\]\.)?(payload\.)?/, '');
  return `${path}, line ${line}: ${words}`;
}

export function readJobs(
  text: string,
  name: string,
  { isTaskFile, split }: { isTaskFile: boolean; split?: boolean },
): JobFile {
  const items = isTaskFile ? parseStories(text, name) : parseChecklist(text, name);
  if (!items) return parseJobFile(text, name);
  if (!split)
    throw new UsageError(`${name} is a list of stories. For a job of each that does not pass yet, add --split.`);
  if (items.length === 0) throw new UsageError(`${name} has no open item, so there is nothing to queue.`);
  return { jobs: items.map(({ job }) => job), isList: true, lineOf: (index) => items[index]?.line ?? 1 };
}

export async function submitFile(
  client: Client,
  file: JobFile,
  path: string,
  flags: Overrides,
  options: CreateOptions,
): Promise<Job | Job[]> {
  const jobs = await drafts(client, file, path, flags);
  // A flag replaces what the file says, but for `--after`, which adds to it.
  const isFromFlag = (field: string) =>
    valueAt({ ...flags.job, payload: flags.payload }, field) !== undefined &&
    !(field === 'after' && file.jobs.some(({ after }) => after));
  const queued = file.isList ? client.jobs.submitAll(jobs, options) : client.jobs.submit(jobs[0] as JobInput, options);
  return queued.catch(reworded((fault) => inFlagTerms(fault, isFromFlag) ?? onItsLine(file, path, fault)));
}
