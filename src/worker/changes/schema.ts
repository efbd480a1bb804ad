import { sql } from 'drizzle-orm';
import { check, index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { CHANGE_STATES, type Change, type Comment, type PullRequest } from '../../protocol/change.ts';
import type { Check, LandingEntry } from '../../protocol/change-exchange.ts';
import type { Usage } from '../../protocol/job.ts';
import type { Sandbox } from '../../protocol/sandbox.ts';
import type { Diffstat, LandingMethod } from '../../protocol/work.ts';
import { flag, json } from '../db/columns.ts';

/** What a change's jobs have asked for, as far as landing it needs. */
export interface Asked extends Pick<LandingEntry, 'cwd' | 'project' | 'repo' | 'setup' | 'copy' | 'base' | 'push'> {
  check?: Check;
  sandbox?: Sandbox;
  rounds: number;
}

/** A request to land a change, from when it is made until the change has landed or is open again. */
export interface LandingRequest {
  step: 'waiting' | 'landing' | 'mending';
  into: string | null;
  method: LandingMethod;
  push: boolean;
  notBefore: number;
  /** Other changes' checks that it has failed. It must pass them too, or it would break them once it lands alone. */
  failedChecks: Check[];
  mendings: number;
  /** By its job and the mendings so far, which share that job's budget. */
  spent: Usage | null;
  /** Why it is being mended, and by which job. */
  fault?: { kind: 'conflict' | 'verify'; text: string; jobId: string };
}

/** A change's pull request, from when one is asked for. */
export interface PullState {
  /** As the forge last had it. Null until it is open. */
  shown: PullRequest | null;
  /** How often a person has asked for it. Asking again lets its agent go on. */
  asks: number;
  /** The commit that the branch was last at on both sides. */
  pushed: string | null;
  /** Its runner has yet to bring both sides in step. */
  isToPush: boolean;
  pushError: string | null;
  /** What the forge has refused, or that there is none. */
  fault: string | null;
}

/** Its pull request is open, here or there. */
export const HAS_LIVE_PULL = sql`pull IS NOT NULL AND (closed_at IS NULL OR pull ->> '$.shown.state' = 'open')`;

export const changes = sqliteTable(
  'changes',
  {
    /** Those of its first job. */
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    state: text({ enum: CHANGE_STATES }).notNull(),
    /** Its runner has yet to clear its branch away, or to put it back. */
    isUnsettled: flag(),
    title: text().notNull(),
    runnerName: text().notNull(),
    repository: text(),
    branch: text().notNull(),
    target: text(),
    commit: text().notNull(),
    diffstat: json<Diffstat>().notNull(),
    finished: flag(),
    verified: flag(),
    jobIds: json<string[]>().notNull(),
    activeJobIds: json<string[]>().notNull(),
    /** The last job that has committed, and what. A person may have committed since. */
    head: json<{ jobId: string; seq: number; commit: string; summaryJobId: string }>().notNull(),
    asked: json<Asked>().notNull(),
    stackedOn: json<string[]>().notNull(),
    conflictsWith: json<string[]>().notNull(),
    conflictsWithTarget: flag(),
    request: json<LandingRequest>(),
    landingJobId: text(),
    landedCommit: text(),
    errorKind: text().$type<NonNullable<Change['errorKind']>>(),
    error: text(),
    note: text(),
    reviewedJobId: text(),
    seenJobId: text(),
    seenFiles: json<Change['seenFiles']>().notNull(),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
    closedAt: integer(),
    /** Who has brought it into its state. */
    by: text(),
    /** The URL that its repository pushes to, and the forge which has that. */
    remote: text(),
    forgeId: text(),
    pull: json<PullState>(),
  },
  (change) => [
    index('changes_by_forge').on(change.forgeId).where(HAS_LIVE_PULL),
    index('changes_by_state').on(change.state),
    index('changes_by_branch').on(change.runnerName, change.branch),
    index('changes_watched').on(change.runnerName).where(sql`closed_at IS NULL OR is_unsettled`),
    index('changes_active').on(change.seq).where(sql`active_job_ids <> '[]'`),
    check('landing_has_request', sql`(state = 'landing') = (request IS NOT NULL)`),
    check('closed_has_time', sql`(state IN ('landed', 'discarded')) = (closed_at IS NOT NULL)`),
  ],
);
export type ChangeRow = typeof changes.$inferSelect;

export const comments = sqliteTable(
  'comments',
  {
    id: text().primaryKey(),
    changeId: text().notNull(),
    path: text(),
    line: integer(),
    side: text().$type<Comment['side']>().notNull(),
    onJobId: text().notNull(),
    sentToJobId: text(),
    createdAt: integer().notNull(),
    body: text().notNull(),
    code: text(),
    by: text(),
  },
  (comment) => [index('comments_by_change').on(comment.changeId)],
);
export type CommentRow = typeof comments.$inferSelect;

/** The diff of a change on whose branch a person has committed. Any other has that of its last job. */
export const changePatches = sqliteTable('change_patches', {
  changeId: text().primaryKey(),
  commit: text().notNull(),
  text: text().notNull(),
});
