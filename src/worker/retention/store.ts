import { and, gt, inArray, lte, not, or, type SQL, sql } from 'drizzle-orm';
import { deleteChangesOf, isOfLiveChange, isOfOpenChange } from '../changes/store.ts';
import { insertRows } from '../db/bulk.ts';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import type { Cycle } from '../engine/cycle.ts';
import { Timer } from '../engine/timer.ts';
import { fileUses } from '../files/schema.ts';
import { blocks, dependencies, events, jobs, patches, submissions } from '../jobs/schema.ts';
import { runEvents, runSteps, runs } from '../runs/schema.ts';
import { DAY_MS } from '../time.ts';
import { type RetentionRow, retention } from './schema.ts';

export const DEFAULT_LOG_DAYS = 30;

const ONE_ROW = sql`(SELECT 1)`;

/**
 * Changing a setting makes a sweep, so a plane that has had none has the defaults. Nothing of it can expire before its
 * first log does, even if that job is yet to come.
 */
export const nextExpiry = (db: Database) =>
  db
    .select({
      at: sql<number>`coalesce(
        (SELECT due_at FROM retention),
        coalesce((SELECT min(completed_at) FROM jobs WHERE completed_at IS NOT NULL), ${Date.now()})
          + ${DEFAULT_LOG_DAYS * DAY_MS})`,
    })
    .from(ONE_ROW);

const NO_PROGRESS: RetentionRow = { id: 1, dueAt: 0, logsEndedAt: 0, logsJobSeq: 0, spared: [], lastJobSeq: 0 };

export const readProgress = async (db: Database): Promise<RetentionRow> =>
  (await db.select().from(retention).get()) ?? { ...NO_PROGRESS };

export const saveProgress = (db: Database, row: RetentionRow): Write[] => insertRows(db, retention, [row], 'id');

const isAwaited = sql`(jobs.has_dependents AND EXISTS (
  SELECT 1 FROM dependencies CROSS JOIN jobs AS later ON later.seq = dependencies.job_seq
  WHERE dependencies.on_seq = jobs.seq AND later.completed_at IS NULL))`;

/** An unfinished job comes after it, it is a task of an unfinished run, or its diff is that of an open change. */
const isNeeded = sql`(${isAwaited} OR ${isOfOpenChange}
  OR EXISTS (SELECT 1 FROM runs WHERE id = jobs.run_id AND completed_at IS NULL))`;

/** A replay reads a task's result from its job, so the record stays for as long as the run does. */
const isReplayed = sql`EXISTS (SELECT 1 FROM runs WHERE id = jobs.run_id)`;

function endedJobs(db: Database, limit: number, ...conditions: (SQL | undefined)[]) {
  const { seq, completedAt, logBytes } = jobs;
  return db
    .select({ seq, completedAt, logBytes, isNeeded: isNeeded.mapWith(Boolean) })
    .from(jobs)
    .where(and(...conditions))
    .orderBy(completedAt, seq)
    .limit(limit);
}
export type EndedJob = Awaited<ReturnType<typeof endedJobs>>[number];

/** The next jobs, in the order in which they ended, whose logs retention has not yet come to. */
export const nextOldLogs = (db: Database, { logsEndedAt, logsJobSeq }: RetentionRow, endedBy: number, limit: number) =>
  endedJobs(
    db,
    limit,
    sql`${jobs.completedAt} BETWEEN ${logsEndedAt} AND ${endedBy}`,
    or(gt(jobs.completedAt, logsEndedAt), gt(jobs.seq, logsJobSeq)),
  );

// The plus keeps SQLite from walking the index of endings instead.
export const releasedLogs = (db: Database, { spared }: RetentionRow, endedBy: number, limit: number) =>
  endedJobs(db, limit, inArray(jobs.seq, listOf(spared)), lte(sql`+${jobs.completedAt}`, endedBy), not(isNeeded));

export const oldRecords = (db: Database, endedBy: number, now: number, limit: number) =>
  endedJobs(
    db,
    limit,
    lte(jobs.completedAt, endedBy),
    not(isAwaited),
    not(isReplayed),
    not(isOfLiveChange(endedBy, now)),
  );

export const deleteLogs = (db: Database, seqs: number[]): Write[] =>
  [blocks, fileUses, patches].map((table) => asWrite(db, db.delete(table).where(inArray(table.jobSeq, listOf(seqs)))));

export const deleteRecords = (db: Database, seqs: number[]): Write[] => [
  ...deleteLogs(db, seqs),
  ...deleteChangesOf(db, seqs),
  asWrite(db, db.delete(events).where(inArray(events.jobSeq, listOf(seqs)))),
  asWrite(db, db.delete(dependencies).where(inArray(dependencies.onSeq, listOf(seqs)))),
  asWrite(db, db.delete(jobs).where(inArray(jobs.seq, listOf(seqs)))),
];

export const oldRuns = (db: Database, endedBy: number, limit: number) =>
  db
    .select({ id: runs.id, eventCount: runs.eventCount })
    .from(runs)
    .where(and(lte(runs.completedAt, endedBy), not(runs.awake)))
    .orderBy(runs.completedAt)
    .limit(limit);

export const deleteRuns = (db: Database, ids: string[]): Write[] => [
  ...[runEvents, runSteps].map((table) => asWrite(db, db.delete(table).where(inArray(table.runId, listOf(ids))))),
  asWrite(db, db.delete(runs).where(inArray(runs.id, listOf(ids)))),
];

const rowid = sql<number>`rowid`;

/** Keys are stored in the order in which they came, so the first rows are the oldest. */
export async function oldKeys(db: Database, madeBy: number, limit: number): Promise<number[]> {
  const first = await db.select({ rowid, at: submissions.createdAt }).from(submissions).orderBy(rowid).limit(limit);
  return first.filter(({ at }) => at <= madeBy).map((key) => key.rowid);
}

export const deleteKeys = (db: Database, rowids: number[]): Write =>
  asWrite(db, db.delete(submissions).where(inArray(rowid, listOf(rowids))));

export const expiryTimer = new Timer(nextExpiry);

/** For what can expire before the first log does. */
export function expireDaily(cycle: Cycle): void {
  const { db } = cycle;
  const dueAt = cycle.now + DAY_MS;
  cycle.write(
    asWrite(
      db,
      db
        .insert(retention)
        .values({ ...NO_PROGRESS, dueAt })
        .onConflictDoNothing(),
    ),
  );
  expiryTimer.dueBy(cycle, dueAt);
}
