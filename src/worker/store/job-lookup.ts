import { and, between, count, eq, gte, inArray, isNotNull, lt, sql } from 'drizzle-orm';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { type Database, listOf, prepared } from './database.ts';
import { type JobRow, jobs } from './schema/jobs.ts';
import { runners } from './schema/runners.ts';

const unknownJob = (typed: string) =>
  problem('not_found', `No job has the id ${quoted(typed)}. See the jobs with: bifrost list`);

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
  if (!job) throw unknownJob(typed);
  if (other) {
    const detail = `More than one job's id starts with ${quoted(typed)}, such as ${job.id} and ${other.id}. Give more of it.`;
    throw problem('ambiguous_id', detail);
  }
  return job;
}

const withHolder = prepared((db) =>
  db
    .select({ job: jobs, isHolderOnline: runners.online })
    .from(jobs)
    .leftJoin(runners, eq(runners.name, jobs.boundTo))
    .where(eq(jobs.seq, sql.placeholder('seq')))
    .prepare(),
);

/** The job as it is now, and whether the runner that it is bound to is online. */
export async function rereadJob(db: Database, { seq, id }: Pick<JobRow, 'seq' | 'id'>) {
  const found = await withHolder(db).get({ seq });
  if (!found) throw unknownJob(id);
  return found;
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
