import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { RUN_STATES } from '../../protocol/runs/api.ts';
import { type RunEventType, STEP_KINDS, STEP_STATUSES } from '../../protocol/runs/journal.ts';
import type { TaskDefaults } from '../../protocol/runs/task-defaults.ts';
import { flag, json } from '../db/columns.ts';

/** Which process may speak for a run. It is the only part of a run that its journal does not tell. */
export interface ProcessLease {
  /** The fencing token. */
  number: number;
  /** `instance` tells one start of the runner from the next. */
  holder: { runner: string; instance: string } | null;
  /** How many of the holder's messages have been taken. */
  taken: number;
  /** Hooks have fired for the events up to this one. */
  hookedSeq: number;
  /** Deaths of its process since it last got further. */
  crashes: number;
  /** Runners that turned out not to have its entry. */
  declinedBy: string[];
}

export const IS_UNATTENDED_RUN = sql`state = 'failed' AND dismissed_seq IS NOT end_seq`;
export const IS_OPEN_BREAKPOINT = sql`status = 'pending' AND kind = 'breakpoint'`;

// Inputs, outputs and results stay in the journal, so these rows are small.
export const runs = sqliteTable(
  'runs',
  {
    id: text().primaryKey(),
    processId: text().notNull(),
    state: text({ enum: RUN_STATES }).notNull(),
    entry: text().notNull(),
    exportName: text(),
    folder: text().notNull(),
    runnerName: text(),
    iteration: integer().notNull(),
    /** Of the source that it runs. Null until the process is loaded, and again after `run:iterate`. */
    sourceHash: text(),
    paused: flag(),
    steps: integer().notNull(),
    pendingSteps: integer().notNull(),
    /** Its process has gone on from the results up to this event. */
    progressSeq: integer().notNull(),
    /** The event that ended it. */
    endSeq: integer(),
    error: text(),
    failedSteps: text({ mode: 'json' }).$type<string[]>().notNull(),
    eventCount: integer().notNull(),
    headHash: text().notNull(),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
    completedAt: integer(),

    /** A runner holds it, or has news to hear of it. */
    awake: flag(),
    lease: text({ mode: 'json' }).$type<ProcessLease>().notNull(),
    /** Of the request, where that had an `Idempotency-Key`. */
    bodyHash: text(),
    createdBy: text(),
    tasks: json<TaskDefaults>(),
    runsDir: text(),
    /** The ending that a person has taken out of the inbox. */
    dismissedSeq: integer(),
  },
  (run) => [
    index('runs_by_age').on(run.createdAt, run.id),
    index('runs_awake').on(run.awake).where(sql`awake = 1`),
    index('runs_unattended').on(run.completedAt).where(IS_UNATTENDED_RUN),
    index('runs_by_end').on(run.completedAt).where(sql`completed_at IS NOT NULL`),
  ],
);
export type RunRow = typeof runs.$inferSelect;

export const runSteps = sqliteTable(
  'run_steps',
  {
    /** The effect id: a hash of the run's id and the key. */
    id: text().primaryKey(),
    runId: text().notNull(),
    key: text().notNull(),
    kind: text({ enum: STEP_KINDS }).notNull(),
    status: text({ enum: STEP_STATUSES }).notNull(),
    title: text().notNull(),
    jobId: text(),
    /** The end of a sleep. For a task, when the check of its answer is begun again: the journal does not tell that. */
    wakeAt: integer(),
    attempt: integer().notNull(),
    /** Its job's result is held against a schema. */
    hasSchema: flag(),
    /** Its result no longer counts, and the process may ask for it again. */
    reopened: flag(),
    returnsRejection: flag().default(false),
    /** A person gave its result. */
    posted: flag(),
    error: text(),
    firstSeq: integer().notNull(),
    requestSeq: integer().notNull(),
    resultSeq: integer(),
    requestedAt: integer().notNull(),
    resolvedAt: integer(),
  },
  (step) => [
    index('run_steps_in_order').on(step.runId, step.firstSeq),
    index('run_steps_pending').on(step.runId).where(sql`status = 'pending'`),
    index('run_steps_by_job').on(step.jobId).where(sql`status = 'pending'`),
    index('run_steps_to_approve').on(step.requestedAt).where(IS_OPEN_BREAKPOINT),
    index('run_steps_by_wake').on(step.wakeAt).where(sql`wake_at IS NOT NULL`),
  ],
);
export type StepRow = typeof runSteps.$inferSelect;

export const runEvents = sqliteTable(
  'run_events',
  {
    runId: text().notNull(),
    seq: integer().notNull(),
    type: text().$type<RunEventType>().notNull(),
    at: integer().notNull(),
    previousHash: text().notNull(),
    hash: text().notNull(),
    /** What a replay reads for it, with its job. Pages are cut by this. */
    bytes: integer().notNull(),
    /** JSON, which is parsed only once its hash has been checked. */
    data: text().notNull(),
  },
  (event) => [primaryKey({ columns: [event.runId, event.seq] })],
);
export type RunEventRow = typeof runEvents.$inferSelect;
