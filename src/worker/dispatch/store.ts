import { inArray, sql } from 'drizzle-orm';
import type { Database } from '../db/database.ts';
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

/** The first jobs of these queues taken together, in the order that they should start. */
export const firstInQueues = (db: Database, queues: string[], limit: number): Promise<JobRow[]> =>
  db
    .select()
    .from(jobs)
    .where(sql`seq IN (
      SELECT candidate.seq FROM json_each(${JSON.stringify(queues)}) AS wanted
      JOIN jobs candidate ON candidate.seq IN
        (SELECT seq FROM jobs WHERE queue = wanted.value ORDER BY rank, seq LIMIT ${limit})
      ORDER BY candidate.rank, candidate.seq LIMIT ${limit})`)
    .orderBy(jobs.rank, jobs.seq);
