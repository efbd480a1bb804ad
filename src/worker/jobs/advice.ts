// Keeps the advice in a job's error to what would work.
import { shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import type { JobRow } from './schema.ts';
import { idsWithSuccessors } from './store.ts';

export const iterateCommand = (runId: string): string => `bifrost run:iterate ${shortId(runId)}`;

/** For a job with an errand. The id of a follow-up finds its change. */
export function errandCommand({ id, errand }: JobRow): string {
  const ids = (errand?.landing?.entries ?? [{ id }]).map((entry) => shortId(entry.id));
  return `bifrost ${errand?.feedback ? 'pr' : 'land'} ${ids.join(' ')}`;
}

export const wholeOf = ({ errand }: JobRow): string => (errand?.feedback ? 'a pull request' : 'a landing');

const ownCommands = ({ id }: JobRow) => new RegExp(`bifrost (retry|resume) ${shortId(id)}( --\\w+ \\w+)*`, 'g');

/** A run's task and a part of a landing are taken up through the whole: alone, they would do work outside it. */
export function advisingItsWhole(job: JobRow, error: string): string {
  const command = job.runId ? iterateCommand(job.runId) : job.errand && errandCommand(job);
  return command ? error.replace(ownCommands(job), command) : error;
}

/** Once a job has been taken up, the sentences that advise doing so are left out. */
export function currentError(job: JobRow): string | null {
  if (!job.successorId || !job.error) return job.error;
  const sentences = job.error.split(/(?<=\. |\n)/).filter((sentence) => !ownCommands(job).test(sentence));
  return sentences.join('').trimEnd();
}

export const retryBoth = (firstId: string): string => `Run both again, in order: bifrost retry ${shortId(firstId)} && `;

/** For views: a job that failed because another did must not advise retrying one that has been taken up since. */
export async function withCurrentAdvice(db: Database, jobs: JobRow[]): Promise<JobRow[]> {
  const awaited = jobs.flatMap(({ errorKind, after }) => (errorKind === 'dependency' ? after : []));
  if (awaited.length === 0) return jobs;
  const takenUp = await idsWithSuccessors(db, awaited);
  return jobs.map((job) => {
    const other = job.after.find((id) => takenUp.has(id) && job.error?.includes(retryBoth(id)));
    const error =
      other && job.error?.replace(retryBoth(other), 'That one has been taken up since. Run this one again: ');
    return error ? { ...job, error } : job;
  });
}
