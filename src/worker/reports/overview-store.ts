import { and, desc, eq, gte, inArray, isNotNull, ne } from 'drizzle-orm';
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
  const [running, rate_limited, scheduled, pending, ended] = await db.batch([
    inStatus('running'),
    inStatus('rate_limited'),
    inStatus('scheduled'),
    inStatus('pending'),
    db.select(outline).from(jobs).where(gte(jobs.completedAt, since)).orderBy(desc(jobs.completedAt)).limit(limit),
  ]);
  const counts = {
    scheduled: scheduled.length,
    pending: pending.length,
    running: running.length,
    rate_limited: rate_limited.length,
  };
  const queuedAgain = [...scheduled, ...pending].filter(({ startedAt }) => startedAt !== null);
  return { counts, rows: [...running, ...rate_limited, ...queuedAgain, ...ended] };
}
export type JobOutline = Awaited<ReturnType<typeof readActivity>>['rows'][number];

export const transitionsOf = (db: Database, jobSeqs: number[]) =>
  db
    .select({ jobSeq: events.jobSeq, at: events.at, status: events.status, data: events.data })
    .from(events)
    .where(and(inArray(events.jobSeq, listOf(jobSeqs)), ne(events.type, 'progress')))
    .orderBy(events.jobSeq, events.seq);
