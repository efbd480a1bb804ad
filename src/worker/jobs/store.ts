import { and, between, count, eq, gt, gte, inArray, isNotNull, lte, min, type SQL, sql } from 'drizzle-orm';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { columnName, insertRows, overTuples, TUPLES } from '../db/bulk.ts';
import { type Database, listOf, type Write } from '../db/database.ts';
import { type RunnerRow, runners } from '../fleet/schema.ts';
import { type EventRow, events, type JobRow, jobs, patches, type SubmissionRow, submissions } from './schema.ts';

const unknownJob = (typed: string) =>
  problem('not_found', `No job has the id ${quoted(typed)}, or that name. See the jobs with: bifrost list`);

/** A job, and the runner that it is bound to. */
export interface HeldJob {
  job: JobRow;
  holder: Pick<RunnerRow, 'name' | 'online' | 'isQuiet'> | null;
}

const heldJobs = (db: Database, which: SQL) =>
  db
    .select({ job: jobs, holder: { name: runners.name, online: runners.online, isQuiet: runners.isQuiet } })
    .from(jobs)
    .leftJoin(runners, eq(runners.name, jobs.boundTo))
    .where(which);

const isCandidate = (name: string, prefix: string) => sql`jobs.seq IN (
    SELECT max(seq) FROM jobs WHERE name = ${name}
    UNION ALL SELECT seq FROM (SELECT seq FROM jobs WHERE id >= ${prefix} AND id < ${`${prefix}~`} LIMIT 2))`;

/** The job with this id, or else the newest of this name, or else the only one whose id starts so. */
export async function findHeldJob(db: Database, typed: string): Promise<HeldJob> {
  const name = typed.trim();
  const prefix = name.toLowerCase().replace(/^#?job-/, '');
  const matches = prefix ? await heldJobs(db, isCandidate(name, prefix)) : [];
  const exact = matches.find(({ job }) => job.id === prefix) ?? matches.findLast(({ job }) => job.name === name);
  const [found, other] = exact ? [exact] : matches;
  if (!found) throw unknownJob(typed);
  if (other) {
    const detail = `More than one job's id starts with ${quoted(typed)}, such as ${found.job.id} and ${other.job.id}. Give more of it.`;
    throw problem('ambiguous_id', detail);
  }
  return found;
}

export const findJob = async (db: Database, typed: string): Promise<JobRow> => (await findHeldJob(db, typed)).job;

export async function rereadJob(db: Database, { seq, id }: Pick<JobRow, 'seq' | 'id'>): Promise<HeldJob> {
  const found = await heldJobs(db, eq(jobs.seq, seq)).get();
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

/**
 * Columns to name only where they have changed: SQLite rewrites the index of every column that is named, and the
 * output is long. Jobs that agree on these share one statement, which keeps a cycle within D1's limit on queries.
 */
const COSTLY = ['status', 'queue', 'wakeAt', 'lockedFolder', 'completedAt', 'runnerName', 'output'] as const;

/**
 * Writes the changed fields of each job, if its row still has the version that was read. A row that has moved on gets
 * a null version, which the schema refuses, so the whole batch rolls back with the events that went with it.
 */
export function updateJobs(db: Database, changes: Map<JobRow, Set<keyof JobRow>>): Write[] {
  const alike = Map.groupBy(changes, ([, fields]) => COSTLY.filter((field) => fields.has(field)).join());
  return [...alike.values()].flatMap((group) => {
    const fields = [...new Set(group.flatMap(([, changed]) => [...changed]))].sort();
    const statement = `
      UPDATE jobs SET
        version = CASE WHEN jobs.version = change.value->>1 THEN jobs.version + 1 END,
        ${fields.map((field, place) => `${columnName(field)} = change.value->>${place + 2}`).join(', ')}
      FROM ${TUPLES} AS change WHERE jobs.seq = change.value->>0`;
    return overTuples(
      db,
      statement,
      group.map(([job]) => [job.seq, job.version, ...fields.map((field) => job[field])]),
    );
  });
}

export const eventsAfter = (db: Database, jobSeq: number, after: number, limit: number): Promise<EventRow[]> =>
  db
    .select()
    .from(events)
    .where(and(eq(events.jobSeq, jobSeq), gt(events.seq, after)))
    .orderBy(events.seq)
    .limit(limit);

export const savePatch = (db: Database, jobSeq: number, text: string): Write[] =>
  insertRows(db, patches, [{ jobSeq, text }], 'jobSeq');

export const patchOf = async (db: Database, jobSeq: number): Promise<string | undefined> =>
  (await db.select().from(patches).where(eq(patches.jobSeq, jobSeq)).get())?.text;

export const findSubmission = (db: Database, tokenId: string, key: string): Promise<SubmissionRow | undefined> =>
  db
    .select()
    .from(submissions)
    .where(and(eq(submissions.tokenId, tokenId), eq(submissions.key, key)))
    .get();

/**
 * The waiting jobs that come after any of `done`, and those that come after any of `undone`, however far down a chain:
 * a failure runs to the chain's end, and must not cost a query a link.
 */
export const dependentsOf = (db: Database, done: number[], undone: number[]): Promise<JobRow[]> =>
  db
    .select()
    .from(jobs)
    .where(
      and(
        inArray(
          jobs.seq,
          sql`(
            WITH RECURSIVE doomed(seq) AS (
              SELECT job_seq FROM dependencies WHERE on_seq IN ${listOf(undone)}
              UNION SELECT job_seq FROM dependencies JOIN doomed ON on_seq = doomed.seq
            ) SELECT seq FROM doomed UNION SELECT job_seq FROM dependencies WHERE on_seq IN ${listOf(done)})`,
        ),
        // The plus keeps SQLite from walking the index of statuses instead.
        eq(sql`+${jobs.status}`, 'scheduled'),
      ),
    );

export const endedSince = (db: Database, since: number, condition: SQL, limit: number): Promise<JobRow[]> =>
  db
    .select()
    .from(jobs)
    .where(and(gte(jobs.completedAt, since), condition))
    .orderBy(jobs.completedAt)
    .limit(limit);

/** A scheduled job still waits for this one. */
export const isStillAwaited = sql`(has_dependents AND EXISTS (
  SELECT 1 FROM dependencies CROSS JOIN jobs AS later ON later.seq = dependencies.job_seq
  WHERE dependencies.on_seq = jobs.seq AND instr(later.awaiting, jobs.id)))`;

/** The highest number that a job has ever had. */
export const lastJobSeq = (db: Database) =>
  db
    .select({
      seq: sql<number>`max(ifnull((SELECT max(seq) FROM jobs), 0), ifnull((SELECT last_job_seq FROM retention), 0))`,
    })
    .from(sql`(SELECT 1)`);

const dueJobs = (db: Database, now: number, limit: number) =>
  db.select().from(jobs).where(lte(jobs.wakeAt, now)).orderBy(jobs.wakeAt).limit(limit);

export const nextWake = (db: Database, after?: number) =>
  db
    .select({ at: min(jobs.wakeAt) })
    .from(jobs)
    .where(after === undefined ? isNotNull(jobs.wakeAt) : gt(jobs.wakeAt, after));

export async function dueAndNext(db: Database, now: number, limit: number) {
  const [due, [next]] = await db.batch([dueJobs(db, now, limit), nextWake(db, now)]);
  return { due, nextWakeAt: next?.at ?? null };
}

export async function idsWithSuccessors(db: Database, ids: string[]): Promise<Set<string>> {
  const rows = await db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(inArray(jobs.id, listOf(ids)), isNotNull(jobs.successorId)));
  return new Set(rows.map(({ id }) => id));
}
