import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { ForgeErrorKind, ForgeJob, ForgeKind } from '../../protocol/forge.ts';
import { flag, json } from '../db/columns.ts';
import type { Remembered } from './api/http.ts';

/** How far the list of a forge's issues and pull requests has been read. Its times are the forge's. */
export interface Reading {
  /** All that was updated before this has been dealt with. */
  since: number;
  /** So have these, by number, as of that update. */
  seen: Record<number, number>;
  /** The label whose open issues have all been read, however old. */
  sweptLabel: string | null;
  memo: Remembered;
}

export const forges = sqliteTable('forges', {
  /** It follows from the address, so a repository that is added again finds what was noted of it. */
  id: text().primaryKey(),
  kind: text().$type<ForgeKind>().notNull(),
  url: text().notNull(),
  repo: text().notNull(),
  label: text().notNull(),
  job: json<ForgeJob>().notNull(),
  token: text().notNull(),
  account: text().notNull(),
  /** The clone URLs that the forge gives for it. */
  remotes: json<string[]>().notNull(),
  defaultBranch: text().notNull(),
  webhookSecret: text().notNull(),
  /** Where the admin reached the plane when adding it. */
  planeOrigin: text().notNull(),
  /** By the forge's clock. Commands in comments count from then. */
  addedAt: integer().notNull(),
  reading: json<Reading>().notNull(),
  /** Its next visit. */
  dueAt: integer().notNull(),
  errorKind: text().$type<ForgeErrorKind>(),
  error: text(),
  errorSince: integer(),
  createdAt: integer().notNull(),
});
export type ForgeRow = typeof forges.$inferSelect;

/** An issue that somebody has labelled or given a command. */
export const issues = sqliteTable(
  'forge_issues',
  {
    forgeId: text().notNull(),
    number: integer().notNull(),
    /** The last labelling and the last command that have been dealt with. */
    lastEventId: integer().notNull().default(0),
    lastPostId: integer().notNull().default(0),
    /** The latest of its job, and that job's retries and follow-ups. */
    jobId: text(),
    /** Why the last go-ahead was not acted on. */
    notice: text(),
    /** The comment that follows its progress, and a hash of what that says. */
    postId: integer(),
    shown: text(),
    /** That comment may have to change. */
    isLive: flag().default(false),
  },
  (issue) => [
    primaryKey({ columns: [issue.forgeId, issue.number] }),
    index('forge_issues_live').on(issue.forgeId).where(sql`is_live`),
  ],
);
export type IssueRow = typeof issues.$inferSelect;

export type RoundKind = 'review' | 'checks' | 'conflict';

export interface PullNotes {
  /** The change's `asks` that have been acted on. */
  asks: number;
  /** Each remark, failed check and conflict that has been given to the agent, or does not count. */
  handled: string[];
  rounds: Record<RoundKind, number>;
  /** The latest round. It has an `ending` once that has been dealt with. */
  last?: { jobId: string; kind: RoundKind; keys: string[]; ending?: 'done' | 'failed' | 'cancelled' };
  /** The pull request's `updatedAt` when its remarks were last read, and why some of them wait. */
  readAt?: number;
  held?: string;
  /** The reason for which a person was last told. */
  told?: string;
  /** The state that Bifrost is about to give it. Found in that state, it has not been put there by a person. */
  intent?: 'open' | 'closed';
  /** The base that Bifrost last chose. */
  base: string;
  /** Its last commit, and since when. */
  head: string;
  headAt: number;
  /** Since when the forge has doubted that it can be merged. */
  doubtAt?: number;
  /** The pair of commits for which the runner was last asked to take in what people pushed. */
  caughtUp?: string;
  /** A hash of the description that Bifrost wrote, and the state of the change that it tells of. */
  body: string;
  bodyOf: string;
}

export const pulls = sqliteTable(
  'forge_pulls',
  {
    changeId: text().primaryKey(),
    forgeId: text().notNull(),
    number: integer().notNull(),
    notes: json<PullNotes>().notNull(),
    memo: json<Remembered>().notNull(),
  },
  (pull) => [index('forge_pulls_by_number').on(pull.forgeId, pull.number)],
);
export type PullRow = typeof pulls.$inferSelect;
