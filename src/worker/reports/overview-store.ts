import { and, desc, eq, gte, inArray, isNotNull, ne, sql } from 'drizzle-orm';
import type { JobStatus } from '../../protocol/job-status.ts';
import { type Database, listOf } from '../db/database.ts';
import { events, jobs } from '../jobs/schema.ts';

const outline = {
  seq: jobs.seq,
  id: jobs.id,
  title: jobs.title,
  status: jobs.status,
  runnerName: jobs.runnerName,
  wasInterrupted: isNotNull(jobs.interruption).mapWith(Boolean),
  usage: jobs.usage,
  startedAt: jobs.startedAt,
  completedAt: jobs.completedAt,
};

/** Each read walks an index and stops at `limit`, however many jobs are stored. */
export async function readActivity(db: Database, since: number, limit: number) {
  const inStatus = (status: JobStatus) => db.select(outline).from(jobs).where(eq(jobs.status, status)).limit(limit);
  const countOf = (status: JobStatus) =>
    db
      .select({ count: sql<number>`count(*)` })
      .from(sql`(SELECT 1 FROM ${jobs} WHERE status = ${status} LIMIT ${limit})`);
  const [running, limited, ended, [scheduled], [pending]] = await db.batch([
    inStatus('running'),
    inStatus('rate_limited'),
    db.select(outline).from(jobs).where(gte(jobs.completedAt, since)).orderBy(desc(jobs.completedAt)).limit(limit),
    countOf('scheduled'),
    countOf('pending'),
  ]);
  const counts = {
    scheduled: scheduled?.count ?? 0,
    pending: pending?.count ?? 0,
    running: running.length,
    rate_limited: limited.length,
  };
  return { counts, rows: [...running, ...limited, ...ended] };
}
export type JobOutline = Awaited<ReturnType<typeof readActivity>>['rows'][number];

export const transitionsOf = (db: Database, jobSeqs: number[]) =>
  db
    .select({ jobSeq: events.jobSeq, at: events.at, status: events.status, data: events.data })
    .from(events)
    .where(and(inArray(events.jobSeq, listOf(jobSeqs)), ne(events.type, 'progress')))
    .orderBy(events.jobSeq, events.seq);
