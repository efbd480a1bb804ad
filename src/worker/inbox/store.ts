// Every read here walks an index that has only the failures which nobody has dealt with.
import { and, count, desc, inArray, sql } from 'drizzle-orm';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import { previewColumns } from '../jobs/list.ts';
import { IS_UNATTENDED, jobs } from '../jobs/schema.ts';
import { IS_UNATTENDED_RUN, runs } from '../runs/schema.ts';

// SQLite would rather walk the index of statuses, which has every failure that there ever was.
const unattendedSeqs = sql`SELECT seq FROM jobs INDEXED BY jobs_unattended WHERE ${IS_UNATTENDED}`;

/** Nobody has followed it up, nor landed or discarded what it left. */
const isLeftAlone = sql`NOT EXISTS (SELECT 1 FROM jobs AS child WHERE child.parent_id = jobs.id)
  AND NOT EXISTS (SELECT 1 FROM changes WHERE changes.id = jobs.change_id AND closed_at >= jobs.completed_at)`;

export const failedJobs = (db: Database, limit: number) =>
  db
    .select({ ...previewColumns, lastMessage: sql<string | null>`iif(error IS NULL, last_message, NULL)` })
    .from(jobs)
    .where(sql`seq IN (${unattendedSeqs} AND ${isLeftAlone} ORDER BY completed_at DESC, seq DESC LIMIT ${limit})`)
    .orderBy(desc(jobs.completedAt), desc(jobs.seq));

export const failedRuns = (db: Database, limit: number) =>
  db.select().from(runs).where(IS_UNATTENDED_RUN).orderBy(desc(runs.completedAt)).limit(limit);

const jobsAmong = (ids?: string[]) =>
  ids ? and(inArray(jobs.id, listOf(ids)), IS_UNATTENDED) : sql`seq IN (${unattendedSeqs})`;
const runsAmong = (ids?: string[]) => and(IS_UNATTENDED_RUN, ids && inArray(runs.id, listOf(ids)));

export async function countFailures(db: Database, ids?: string[]) {
  const [[counted], found] = await db.batch([
    db
      .select({ jobs: count() })
      .from(jobs)
      .where(and(jobsAmong(ids), isLeftAlone)),
    db.select({ id: runs.id }).from(runs).where(runsAmong(ids)),
  ]);
  return { jobs: counted?.jobs ?? 0, runIds: found.map(({ id }) => id) };
}

/** It leaves `updatedAt` alone: nothing has happened to them. */
export const dismissFailures = (db: Database, ids: string[] | undefined, now: number): Write[] => [
  asWrite(db, db.update(jobs).set({ dismissedAt: now }).where(jobsAmong(ids))),
  asWrite(db, db.update(runs).set({ dismissedSeq: sql`end_seq` }).where(runsAmong(ids))),
];
