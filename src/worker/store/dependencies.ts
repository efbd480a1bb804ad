import { and, eq, inArray, sql } from 'drizzle-orm';
import { insertRows } from './bulk.ts';
import { type Database, listOf, type Write } from './database.ts';
import { type DependencyRow, dependencies, type JobRow, jobs } from './schema/jobs.ts';

export const insertDependencies = (db: Database, rows: DependencyRow[]): Write[] => insertRows(db, dependencies, rows);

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
