import { gt, inArray, isNotNull, lte, min, sql } from 'drizzle-orm';
import { type Database, prepared } from '../db/database.ts';
import { type JobRow, jobs } from '../jobs/schema.ts';

/** The first job of every queue. It hops along the index, so it reads a row a queue however long each is. */
export const queueFronts = (db: Database) =>
  db
    .select({ queue: sql<string>`${jobs.queue}`, rank: jobs.rank, seq: jobs.seq })
    .from(jobs)
    .where(
      inArray(
        jobs.seq,
        sql`(
          WITH RECURSIVE front(seq) AS (
            SELECT (SELECT seq FROM jobs WHERE queue IS NOT NULL ORDER BY queue, rank, seq LIMIT 1)
            UNION ALL
            SELECT (SELECT next.seq FROM jobs next WHERE next.queue > here.queue ORDER BY next.queue, next.rank, next.seq LIMIT 1)
            FROM front JOIN jobs here USING (seq)
          ) SELECT seq FROM front)`,
      ),
    );

const firstInQueuesQuery = prepared((db) => {
  const [queues, limit] = [sql.placeholder('queues'), sql.placeholder('limit')];
  return db
    .select()
    .from(jobs)
    .where(
      inArray(
        jobs.seq,
        sql`(
          SELECT candidate.seq FROM json_each(${queues}) AS wanted
          JOIN jobs candidate ON candidate.seq IN
            (SELECT seq FROM jobs WHERE queue = wanted.value ORDER BY rank, seq LIMIT ${limit})
          ORDER BY candidate.rank, candidate.seq LIMIT ${limit})`,
      ),
    )
    .orderBy(jobs.rank, jobs.seq)
    .prepare();
});

/** The first jobs of these queues taken together, in the order that they should start. */
export const firstInQueues = (db: Database, queues: string[], limit: number): Promise<JobRow[]> =>
  firstInQueuesQuery(db).all({ queues: JSON.stringify(queues), limit });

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
