import { and, eq, inArray, sql } from 'drizzle-orm';
import { insertRows } from './bulk.ts';
import { type Database, listOf, type Write } from './database.ts';
import { type DependencyRow, dependencies, type JobRow, jobs } from './schema/jobs.ts';

export const insertDependencies = (db: Database, rows: DependencyRow[]): Write[] => insertRows(db, dependencies, rows);

/** The jobs that still wait, and have one of these in their `after`. */
export const dependentsOf = (db: Database, seqs: number[]): Promise<JobRow[]> =>
  db
    .select()
    .from(jobs)
    .where(
      and(
        inArray(
          jobs.seq,
          db
            .select({ seq: dependencies.jobSeq })
            .from(dependencies)
            .where(inArray(dependencies.onSeq, listOf(seqs))),
        ),
        // The plus keeps SQLite from walking the index of statuses instead.
        eq(sql`+${jobs.status}`, 'scheduled'),
      ),
    );
