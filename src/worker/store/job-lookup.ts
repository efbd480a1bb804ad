import { and, between, count, eq, gte, inArray, isNotNull, lt, sql } from 'drizzle-orm';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { type Database, listOf, prepared } from './database.ts';
import { type JobRow, jobs } from './schema/jobs.ts';

const firstTwoBetween = prepared((db) =>
  db
    .select()
    .from(jobs)
    .where(and(gte(jobs.id, sql.placeholder('from')), lt(jobs.id, sql.placeholder('to'))))
    .limit(2)
    .prepare(),
);

/** The job with this id, or with an id that starts so if there is only one. */
export async function findJob(db: Database, typed: string): Promise<JobRow> {
  const prefix = typed
    .trim()
    .toLowerCase()
    .replace(/^#?job-/, '');
  const matches = prefix ? await firstTwoBetween(db).all({ from: prefix, to: `${prefix}~` }) : [];
  const [job, other] = matches;
  if (!job) throw problem('not_found', `No job has the id ${quoted(typed)}. See the jobs with: bifrost list`);
  if (other) {
    const detail = `More than one job's id starts with ${quoted(typed)}, such as ${job.id} and ${other.id}. Give more of it.`;
    throw problem('ambiguous_id', detail);
  }
  return job;
}

export const jobsWithIds = (db: Database, ids: string[]): Promise<JobRow[]> =>
  db
    .select()
    .from(jobs)
    .where(inArray(jobs.id, listOf(ids)));

export const jobsFrom = (db: Database, firstSeq: number, howMany: number): Promise<JobRow[]> =>
  db
    .select()
    .from(jobs)
    .where(between(jobs.seq, firstSeq, firstSeq + howMany - 1))
    .orderBy(jobs.seq);

export const runningJobs = (db: Database) => db.select().from(jobs).where(eq(jobs.status, 'running'));

export const runningCounts = (db: Database) =>
  db
    .select({ runner: jobs.runnerName, jobs: count() })
    .from(jobs)
    .where(eq(jobs.status, 'running'))
    .groupBy(jobs.runnerName);

export const folderLocks = (db: Database) =>
  db
    .select({ id: jobs.id, boundTo: jobs.boundTo, lockedFolder: jobs.lockedFolder })
    .from(jobs)
    .where(isNotNull(jobs.lockedFolder));
