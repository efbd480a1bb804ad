import { and, eq, inArray, isNull, min, sql } from 'drizzle-orm';
import { changes, HAS_LIVE_PULL } from '../changes/schema.ts';
import { insertRows, overTuples, TUPLES } from '../db/bulk.ts';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import { Timer } from '../engine/timer.ts';
import { jobs } from '../jobs/schema.ts';
import { forges, type IssueRow, issues, type PullRow, pulls } from './schema.ts';

export const forgeTimer = new Timer((db) => db.select({ at: min(forges.dueAt) }).from(forges));

export const allForges = (db: Database) => db.select().from(forges).orderBy(forges.createdAt);

export const forgeWithId = (db: Database, id: string) => db.select().from(forges).where(eq(forges.id, id)).get();

export const deleteForge = (db: Database, id: string): Write => asWrite(db, db.delete(forges).where(eq(forges.id, id)));

/** Those whose pull request is open or to come. Null gives those that have no forge. */
export const changesOn = (db: Database, forgeId: string | null) =>
  db
    .select()
    .from(changes)
    .where(and(forgeId ? eq(changes.forgeId, forgeId) : isNull(changes.forgeId), HAS_LIVE_PULL));

/** The same with their notes, and those that have these numbers, oldest first. */
export const pullsOn = (db: Database, forgeId: string, numbers: number[]) =>
  db
    .select({ change: changes, row: pulls })
    .from(changes)
    .leftJoin(pulls, and(eq(pulls.changeId, changes.id), eq(pulls.forgeId, forgeId)))
    .where(sql`changes.seq IN (
      SELECT seq FROM changes WHERE forge_id = ${forgeId} AND ${HAS_LIVE_PULL}
      UNION SELECT seq FROM forge_pulls CROSS JOIN changes ON changes.id = change_id
        WHERE forge_pulls.forge_id = ${forgeId} AND number IN ${listOf(numbers)} AND pull IS NOT NULL)`)
    .orderBy(changes.seq);

export const savePull = (db: Database, row: PullRow): Write[] => insertRows(db, pulls, [row], 'changeId');

/** What a pull request and its budget need of a change's jobs, oldest first. */
export const jobSummaries = (db: Database, ids: string[]) =>
  db
    .select({
      ...{ id: jobs.id, status: jobs.status, usage: jobs.usage, lastMessage: jobs.lastMessage },
    })
    .from(jobs)
    .where(inArray(jobs.id, listOf(ids)))
    .orderBy(jobs.seq);
export type JobSummary = Awaited<ReturnType<typeof jobSummaries>>[number];

type IssueKey = Pick<IssueRow, 'forgeId' | 'number'>;

const isIssue = ({ forgeId, number }: IssueKey) => and(eq(issues.forgeId, forgeId), eq(issues.number, number));

export const issueRow = (db: Database, key: IssueKey) => db.select().from(issues).where(isIssue(key)).get();

export const saveIssue = (db: Database, key: IssueKey, fields: Partial<IssueRow>): Write =>
  asWrite(
    db,
    db
      .insert(issues)
      .values({ ...key, ...fields })
      .onConflictDoUpdate({ target: [issues.forgeId, issues.number], set: fields }),
  );

/** It stays live if a retry has taken its job's place meanwhile. */
export const retireIssue = (db: Database, issue: IssueRow): Write =>
  asWrite(
    db,
    db
      .update(issues)
      .set({ isLive: false })
      .where(and(isIssue(issue), sql`job_id IS ${issue.jobId}`)),
  );

export const handIssuesOn = (db: Database, moves: [forgeId: string, number: number, from: string, to: string][]) =>
  overTuples(
    db,
    `UPDATE forge_issues SET job_id = move.value->>3, notice = NULL, is_live = 1 FROM ${TUPLES} AS move
      WHERE forge_id = move.value->>0 AND number = move.value->>1 AND job_id = move.value->>2`,
    moves,
  );

export const liveIssues = (db: Database, forgeId: string) =>
  db
    .select({
      issue: issues,
      job: {
        ...{ id: jobs.id, status: jobs.status, errorKind: jobs.errorKind, lastMessage: jobs.lastMessage },
        isAsking: sql`${jobs.question} IS NOT NULL`.mapWith(Boolean),
      },
      change: { state: changes.state, finished: changes.finished, pull: changes.pull },
    })
    .from(issues)
    .leftJoin(jobs, eq(jobs.id, issues.jobId))
    .leftJoin(changes, eq(changes.id, jobs.changeId))
    .where(and(eq(issues.forgeId, forgeId), sql`is_live`));
export type LiveIssue = Awaited<ReturnType<typeof liveIssues>>[number];
