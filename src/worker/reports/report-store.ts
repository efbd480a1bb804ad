// Every read here walks the index of endings or that of statuses, and stops at a bound.
import { and, desc, eq, gte, inArray, isNotNull, not, type SQL, sql } from 'drizzle-orm';
import { isFinal, JOB_STATUSES, type JobStatus } from '../../protocol/job-status.ts';
import { REPORT_MAX_JOBS } from '../../protocol/report.ts';
import { ENDED_ON_A_QUESTION } from '../../protocol/work.ts';
import type { Database } from '../db/database.ts';
import { previewColumns } from '../jobs/list.ts';
import { events, IS_ASKING, jobs } from '../jobs/schema.ts';

export const OPEN_STATUSES = JOB_STATUSES.filter((status) => !isFinal(status));

// The plus keeps SQLite from walking the index of statuses instead.
const endedAs = (status: JobStatus) => eq(sql`+${jobs.status}`, status);
const hasChanges = sql`(work->>'branch' IS NOT NULL AND coalesce(work->>'$.diffstat.files', 1) > 0)`;
const isToReview = sql`(status = 'done' AND ${hasChanges})`;
/** A failed job's retry or follow-up is newer than its end, so it is in the same report, and stands for it there. */
const isSuperseded = sql`(+status = 'failed' AND successor_id IS NOT NULL)`;
/** A follow-up's diff holds the earlier work on its branch, so the last job that got done there stands for all. */
const isFollowedUp = (since: number) => sql`(work->>'branch' IS NOT NULL AND jobs.seq IN (
  SELECT seq FROM (
    SELECT seq, row_number() OVER (
      PARTITION BY runner_name, folder, work->>'branch' ORDER BY completed_at DESC, seq DESC) AS place
    FROM jobs WHERE completed_at >= ${since} AND +status = 'done' AND work->>'branch' IS NOT NULL AND errand IS NULL)
  WHERE place > 1))`;
/** A landing or a mending is nobody's task, and its change tells how it ended. */
const isTask = sql`errand IS NULL`;
const isUnanswered = sql`(EXISTS (SELECT 1 FROM json_each(jobs.warnings) WHERE value = ${ENDED_ON_A_QUESTION})
  AND NOT EXISTS (SELECT 1 FROM jobs AS child WHERE child.parent_id = jobs.id))`;
const cost = sql`usage->>'costUsd'`;
const wasRefused = sql`(coalesce(error_kind, '') IN ('setup', 'permission') AND session_id IS NULL)`;
/** An agent that ended without a word of its usage has spent an unknown amount, not nothing. */
const hasSpent = sql`(backend <> 'shell' AND (usage IS NOT NULL OR (started_at IS NOT NULL AND completed_at IS NOT NULL AND NOT ${wasRefused})))`;
const howMany = (condition: SQL) => sql<number>`count(*) FILTER (WHERE ${condition})`;
const tokens = (field: string) => sql<number>`total(usage->>${field})`;

const oldestOpen = (each: number) => sql`
  SELECT candidate.seq FROM json_each(${JSON.stringify(OPEN_STATUSES)}) AS wanted
  JOIN jobs candidate ON candidate.seq IN (SELECT seq FROM jobs WHERE status = wanted.value ORDER BY seq LIMIT ${each})`;

const oldestAsking = (limit: number) =>
  sql`SELECT seq FROM (SELECT seq FROM jobs WHERE ${IS_ASKING} ORDER BY seq LIMIT ${limit})`;

/** `since`, or a later time if more jobs have ended since then than a report covers. */
export async function coveredSince(db: Database, since: number): Promise<number> {
  const [last, beyond] = await db
    .select({ at: jobs.completedAt })
    .from(jobs)
    .where(gte(jobs.completedAt, since))
    .orderBy(desc(jobs.completedAt))
    .limit(2)
    .offset(REPORT_MAX_JOBS - 1);
  return beyond ? (last?.at ?? since) : since;
}

const tallies = (db: Database, covered: SQL, since: number) =>
  db
    .select({
      status: jobs.status,
      jobs: sql<number>`count(*)`.as('jobs'),
      branches: howMany(isToReview).as('branches'),
      verified: howMany(sql`${isToReview} AND work->>'$.verification.passed'`).as('verified'),
    })
    .from(jobs)
    .where(and(covered, sql`(${isTask} OR completed_at IS NULL)`, not(isSuperseded), not(isFollowedUp(since))))
    .groupBy(sql`+status`);

const spend = (db: Database, covered: SQL) =>
  db
    .select({
      backend: jobs.backend,
      model: jobs.model,
      jobs: sql<number>`count(*)`.as('jobs'),
      unpriced: howMany(sql`${cost} IS NULL OR usage->>'unpriced'`).as('unpriced'),
      inputTokens: tokens('inputTokens').as('input'),
      outputTokens: tokens('outputTokens').as('output'),
      cachedTokens: tokens('cachedTokens').as('cached'),
      costUsd: sql<number | null>`sum(${cost})`.as('cost'),
    })
    .from(jobs)
    .where(and(covered, hasSpent))
    .groupBy(jobs.backend, jobs.model);

const costliest = (db: Database, covered: SQL, limit: number) =>
  db
    .select({ id: jobs.id, title: jobs.title, backend: jobs.backend, model: jobs.model, usage: jobs.usage })
    .from(jobs)
    .where(and(covered, hasSpent))
    .orderBy(desc(cost), desc(sql`(usage->>'inputTokens') + (usage->>'outputTokens')`))
    .limit(limit);

/** Each wait for a limit, oldest first. `to` is null while it lasts. */
function limitWaits(db: Database, covered: SQL) {
  // A job that was done within its first lease never waited, so its history is not read.
  const mayHaveWaited = db
    .select({ seq: jobs.seq })
    .from(jobs)
    .where(and(covered, isNotNull(jobs.startedAt), sql`(+status <> 'done' OR json_array_length(leases) > 1)`));
  const to = sql<number | null>`(
    SELECT later.at FROM events later
    WHERE later.job_seq = events.job_seq AND later.seq > events.seq AND later.status <> 'rate_limited'
    ORDER BY later.seq LIMIT 1)`;
  return db
    .select({ jobSeq: events.jobSeq, from: events.at, to: to.as('lifted_at') })
    .from(events)
    .where(and(inArray(events.jobSeq, mayHaveWaited), eq(events.type, 'rate_limited')))
    .orderBy(events.at)
    .limit(REPORT_MAX_JOBS);
}

/** All that a report is made from, as of one instant. Ended jobs come newest first. */
export async function readReport(db: Database, since: number, limit: number) {
  const covered = sql`jobs.seq IN (SELECT seq FROM jobs WHERE completed_at >= ${since} UNION ALL ${oldestOpen(REPORT_MAX_JOBS)})`;
  const ended = (...conditions: SQL[]) =>
    db
      .select(previewColumns)
      .from(jobs)
      .where(and(gte(jobs.completedAt, since), isTask, ...conditions))
      .orderBy(desc(jobs.completedAt), desc(jobs.seq))
      .limit(limit);
  const [byStatus, byModel, dearest, waits, branches, finished, questions, failed, cancelled, open] = await db.batch([
    tallies(db, covered, since),
    spend(db, covered),
    costliest(db, covered, limit),
    limitWaits(db, covered),
    ended(endedAs('done'), hasChanges, not(isFollowedUp(since))),
    ended(endedAs('done'), not(hasChanges), not(isFollowedUp(since))),
    ended(endedAs('done'), isUnanswered),
    ended(endedAs('failed'), not(isSuperseded)),
    ended(endedAs('cancelled')),
    db
      .select(previewColumns)
      .from(jobs)
      .where(inArray(jobs.seq, sql`(${oldestOpen(limit)} UNION ${oldestAsking(limit)})`))
      .orderBy(sql`question IS NULL, started_at IS NULL, status = 'scheduled', seq`)
      .limit(limit),
  ]);
  return {
    byStatus,
    spend: byModel,
    costliest: dearest,
    waits,
    branches,
    finished,
    questions,
    failed,
    cancelled,
    open,
  };
}

export type ReportRows = Awaited<ReturnType<typeof readReport>>;
