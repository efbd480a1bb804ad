import { count, gt, inArray, max, min, sql } from 'drizzle-orm';
import type { Database } from '../db/database.ts';
import { jobs } from '../jobs/schema.ts';
import { OPEN_STATUSES } from './report-store.ts';

/** Each query walks an index over unfinished or recent jobs alone, so a long history costs nothing. */
export async function jobFigures(db: Database, endedAfter: number) {
  const [open, ended, [newest]] = await db.batch([
    db
      .select({ status: jobs.status, jobs: count(), unchangedSince: min(jobs.updatedAt) })
      .from(jobs)
      .where(inArray(jobs.status, OPEN_STATUSES))
      .groupBy(jobs.status),
    db
      .select({ status: jobs.status, errorKind: jobs.errorKind, jobs: count() })
      .from(jobs)
      .where(gt(jobs.completedAt, endedAfter))
      // The plus keeps SQLite from scanning all of the index on status to save itself a sort.
      .groupBy(sql`+${jobs.status}`, jobs.errorKind),
    db.select({ seq: max(jobs.seq) }).from(jobs),
  ]);
  return { open, ended, submitted: newest?.seq ?? 0 };
}
