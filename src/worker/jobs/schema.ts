import { sql } from 'drizzle-orm';
import { check, index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Backend } from '../../protocol/backends.ts';
import type { Errand } from '../../protocol/change-exchange.ts';
import type { Assignment, Checkpoint, Input } from '../../protocol/exchange.ts';
import type { JobEvent } from '../../protocol/history.ts';
import type { Job, Usage } from '../../protocol/job.ts';
import type { Payload } from '../../protocol/job-request.ts';
import { type ErrorKind, JOB_STATUSES } from '../../protocol/job-status.ts';
import type { JobType } from '../../protocol/job-types.ts';
import type { Choice } from '../../protocol/needs.ts';
import type { Chunk } from '../../protocol/output.ts';
import type { Answer, Message, Question } from '../../protocol/talk.ts';
import type { Work } from '../../protocol/work.ts';
import { flag, json } from '../db/columns.ts';

/** One claim of a job. Its place in the list, from 1, is its fencing token. */
export interface LeaseState extends Choice {
  runner: string;
  /** The last chunk stored. */
  stored: number;
  /** The exchange that last set the session or checkpoint, so that a late copy of an earlier one cannot undo it. */
  exchangeId?: number;
  /** The model has answered under it. */
  answered?: true;
  /** Its holder has reported an outcome. */
  closed?: true;
  /** A PATCH has set the job's output, so late chunks go to the log alone. */
  outputReplaced?: true;
  isForAttach?: true;
  /** The person who works in its agent's place. */
  attachedBy?: string;
  /** What its agent had not been told when it was done. */
  untold?: string;
  /** The id of the last question that its agent asked. */
  asked?: string;
}

/** It has ended with commits, and belongs to no change: an earlier release ran it. */
export const IS_UNFILED = sql`change_id IS NULL AND completed_at IS NOT NULL AND work ->> '$.diffstat.files' > 0`;

export const IS_ASKING = sql`question IS NOT NULL`;

/** It has failed, or is done in name only, and nobody has dealt with that. A run or a change speaks for its own jobs. */
export const IS_UNATTENDED = sql`(status = 'failed' OR (status = 'done' AND instr(warnings, 'ended on a question')))
  AND successor_id IS NULL AND dismissed_at IS NULL AND run_id IS NULL AND errand IS NULL`;

// Times are epoch milliseconds. The long texts come last, so that reading the other columns skips their pages.
export const jobs = sqliteTable(
  'jobs',
  {
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    /** Rises with each write, and guards it. */
    version: integer().notNull(),
    type: text().$type<JobType>().notNull(),
    title: text().notNull(),
    status: text({ enum: JOB_STATUSES }).notNull(),
    priority: integer().notNull(),
    scheduledAt: integer(),
    /** The runner that it asks for. */
    runner: text(),
    labels: json<string[]>().notNull(),
    portable: flag(),
    maxAttempts: integer().notNull(),
    autoRetry: flag(),
    parentId: text(),
    /** The latest retry or follow-up of a job that did not get done. It stands in for it in a retried chain. */
    successorId: text(),
    runId: text(),
    scheduleId: text(),
    name: text(),
    after: json<string[]>().notNull(),
    inherit: json<Job['inherit']>().notNull(),
    /** Those of `after` that are not done yet. */
    awaiting: json<string[]>().notNull(),
    hasDependents: flag(),

    backend: text().$type<Backend>().notNull(),
    model: text(),
    /** The job's own backend, then its fallbacks. */
    choices: json<Choice[]>().notNull(),
    /** While pending: what it needs of a runner, as JSON. Jobs with equal needs form one queue. */
    queue: text(),
    /** Its place in that queue, lowest first, then oldest. */
    rank: integer().notNull(),
    /** When it turns pending by itself. */
    wakeAt: integer(),
    retryAt: integer(),
    /** The runner that holds its session and its edits, and so must carry it on. */
    boundTo: text(),
    /** The folder on that runner that it has to itself. */
    lockedFolder: text(),
    /** The runner of its latest lease. */
    runnerName: text(),
    leases: json<LeaseState[]>().notNull(),
    attempt: integer().notNull(),
    spentAttempts: integer().notNull(),
    /** Leases in a row that were turned away before the model answered. */
    strikes: integer().notNull(),
    /** Why the last lease ended without finishing the job. */
    interruption: text(),
    sessionId: text(),
    folder: text(),
    errorKind: text().$type<ErrorKind>(),
    exitCode: integer(),
    usage: json<Usage>(),
    /** The uses of each tool since its last `progress` event. */
    progress: json<{ toldAt: number; untold: [tool: string, uses: number][] }>(),
    eventCount: integer().notNull(),
    /** All the log that it has been sent, kept or not. */
    logBytes: integer().notNull(),
    createdAt: integer().notNull(),
    startedAt: integer(),
    completedAt: integer(),
    updatedAt: integer().notNull(),

    warnings: json<string[]>().notNull(),
    error: text(),
    checkpoint: json<Checkpoint>(),
    parent: json<NonNullable<Assignment['parent']>>(),
    work: json<Partial<Work>>(),
    inputs: json<Input[]>().notNull(),
    payload: json<Payload>().notNull(),
    lastMessage: text(),
    output: text(),
    /** The change that its commits belong to. */
    changeId: text(),
    errand: json<Errand>(),
    createdBy: text(),
    /** JSON. It is kept as text, since a bulk insert would take the quotes off a lone string. */
    metadata: text(),
    messages: json<Message[]>(),
    /** Only a job that is running or parked has one. */
    question: json<Question>(),
    /** Until its runner has taken it. */
    answer: json<Answer>(),
    dismissedAt: integer(),
  },
  (job) => [
    index('jobs_by_status').on(job.status),
    index('jobs_by_type').on(job.type),
    index('jobs_by_runner').on(job.runnerName).where(sql`runner_name IS NOT NULL`),
    index('jobs_by_queue').on(job.queue, job.rank).where(sql`queue IS NOT NULL`),
    index('jobs_by_wake').on(job.wakeAt).where(sql`wake_at IS NOT NULL`),
    index('jobs_by_lock').on(job.lockedFolder).where(sql`locked_folder IS NOT NULL`),
    index('jobs_by_name').on(job.name).where(sql`name IS NOT NULL`),
    index('jobs_by_parent').on(job.parentId).where(sql`parent_id IS NOT NULL`),
    index('jobs_by_end').on(job.completedAt).where(sql`completed_at IS NOT NULL`),
    index('jobs_unfiled').on(job.seq).where(IS_UNFILED),
    index('jobs_asking').on(job.seq).where(IS_ASKING),
    index('jobs_unattended').on(job.completedAt).where(IS_UNATTENDED),
    check('status_is_known', sql.raw(`status IN (${JOB_STATUSES.map((status) => `'${status}'`).join(', ')})`)),
    check('pending_is_queued', sql`(status = 'pending') = (queue IS NOT NULL)`),
    check('running_has_runner', sql`status <> 'running' OR runner_name IS NOT NULL`),
    check('final_has_time', sql`(status IN ('done', 'failed', 'cancelled')) = (completed_at IS NOT NULL)`),
    check('failure_is_named', sql`status <> 'failed' OR (error IS NOT NULL AND error_kind IS NOT NULL)`),
    check('limit_will_lift', sql`status <> 'rate_limited' OR wake_at IS NOT NULL OR NOT auto_retry`),
  ],
);
export type JobRow = typeof jobs.$inferSelect;

export const events = sqliteTable(
  'events',
  {
    jobSeq: integer().notNull(),
    seq: integer().notNull(),
    type: text().$type<JobEvent['type']>().notNull(),
    at: integer().notNull(),
    status: text({ enum: JOB_STATUSES }).notNull(),
    text: text().notNull(),
    data: json<JobEvent['data']>().notNull(),
    by: text(),
  },
  (event) => [primaryKey({ columns: [event.jobSeq, event.seq] })],
);
export type EventRow = typeof events.$inferSelect;

/** A job's log, in the blocks that it was acknowledged in. */
export const blocks = sqliteTable(
  'blocks',
  {
    jobSeq: integer().notNull(),
    lease: integer().notNull(),
    lastSeq: integer().notNull(),
    /** The job's `logBytes` before this block. */
    start: integer().notNull(),
    bytes: integer().notNull(),
    chunks: json<Chunk[]>().notNull(),
    /** The chunks of a large block, which `chunks` then only stands in for: see `streams/packing.ts`. */
    packed: text(),
  },
  (block) => [primaryKey({ columns: [block.jobSeq, block.lease, block.lastSeq] })],
);
export type BlockRow = typeof blocks.$inferSelect;

/** What each `Idempotency-Key` created. */
export const submissions = sqliteTable(
  'submissions',
  {
    tokenId: text().notNull(),
    key: text().notNull(),
    bodyHash: text().notNull(),
    firstSeq: integer().notNull(),
    count: integer().notNull(),
    createdAt: integer().notNull(),
  },
  (submission) => [primaryKey({ columns: [submission.tokenId, submission.key] })],
);
export type SubmissionRow = typeof submissions.$inferSelect;

/** Job `jobSeq` has job `onSeq` in its `after`. */
export const dependencies = sqliteTable(
  'dependencies',
  { onSeq: integer().notNull(), jobSeq: integer().notNull() },
  (dependency) => [primaryKey({ columns: [dependency.onSeq, dependency.jobSeq] })],
);

/** The diff of a job's branch. */
export const patches = sqliteTable('patches', { jobSeq: integer().primaryKey(), text: text().notNull() });
