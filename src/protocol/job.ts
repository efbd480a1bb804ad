import { z } from 'zod';
import { ShownBackend } from './backend-name.ts';
import { fields, Instant, Name, oneOf, wholeNumber } from './fields.ts';
import { pageCursor, someOf } from './filters.ts';
import { INHERITABLE, Payload, SessionId } from './job-request.ts';
import { ERROR_KINDS, JOB_STATUSES } from './job-status.ts';
import { JOB_TYPE_NAMES } from './job-types.ts';
import { LIMITS } from './limits.ts';
import { Question, TALK_LIMITS } from './talk.ts';
import { Work } from './work.ts';

const instant = z.iso.datetime();
const tokens = z.number().nonnegative();

export const Usage = z.object({
  /** All input, cached or not. */
  inputTokens: tokens,
  outputTokens: tokens,
  /** The part of `inputTokens` that was read from the provider's cache. */
  cachedTokens: tokens,
  /** The sum of the costs that are known, and null if none is. */
  costUsd: z.number().nonnegative().nullable(),
  /** How many of its parts have an unknown cost. With any, `costUsd` is "at least". */
  unpriced: z.int().nonnegative().optional(),
});
export type Usage = z.infer<typeof Usage>;

export const Job = z.object({
  id: z.string(),
  type: z.enum(JOB_TYPE_NAMES),
  title: z.string(),
  status: z.enum(JOB_STATUSES),
  /** As it was submitted. */
  payload: Payload,
  /** The backend and model in use, after defaults and fallback. */
  backend: ShownBackend,
  model: z.string().nullable(),
  priority: z.int(),
  scheduledAt: instant.nullable(),
  runner: z.string().nullable(),
  labels: z.array(z.string()),
  portable: z.boolean(),
  maxAttempts: z.int(),
  autoRetry: z.boolean(),
  name: z.string().nullable(),
  after: z.array(z.string()),
  inherit: z.array(z.enum(INHERITABLE)),
  output: z.string().nullable(),
  /** The agent's closing message, without the running commentary before it. */
  lastMessage: z.string().nullable(),
  branch: Work.shape.branch.nullable(),
  commit: Work.shape.commit.nullable(),
  diffstat: Work.shape.diffstat.nullable(),
  pushed: Work.shape.pushed.nullable(),
  verification: Work.shape.verification.nullable(),
  artifacts: Work.shape.artifacts.optional(),
  iterations: Work.shape.iterations.nullable(),
  stopReason: Work.shape.stopReason.nullable(),
  /** All that it has run was confined. False until it starts. */
  sandboxed: z.boolean().optional(),
  /** How many messages it has been sent. */
  messageCount: z.int().optional(),
  /** Who has taken it over with `bifrost attach`. Its agent is paused meanwhile. */
  attachedBy: z.string().nullable().optional(),
  /** What it waits for a person to answer. */
  question: Question.nullable().optional(),
  /** The commands that its agent was denied. `resume` with `allow` goes on with them allowed. */
  denied: Work.shape.denied.nullable().optional(),
  error: z.string().nullable(),
  errorKind: z.enum(ERROR_KINDS).nullable(),
  exitCode: z.int().nullable(),
  sessionId: z.string().nullable(),
  retryAt: instant.nullable(),
  attempt: z.int(),
  runnerName: z.string().nullable(),
  /** The real path that the runner worked in. */
  folder: z.string().nullable(),
  stale: z.boolean(),
  /** The job that it follows up or retries. */
  parentId: z.string().nullable(),
  /** It carries on an earlier job's session. Any other job with a parent is a retry. */
  isFollowUp: z.boolean().optional(),
  /** The latest retry or follow-up of a job that did not get done. */
  successorId: z.string().nullable().optional(),
  /** The change that its commits belong to. */
  changeId: z.string().nullable().optional(),
  /** Set for a job that the plane has made: to land changes, to mend one that did not land, or to answer a pull request. */
  errand: z.enum(['landing', 'mending', 'feedback']).nullable().optional(),
  runId: z.string().nullable(),
  scheduleId: z.string().nullable(),
  /** The name of the token that submitted it, or that made its schedule, its run or its request to land. */
  createdBy: z.string().nullable().optional(),
  /** As it was submitted, or null. */
  metadata: z.unknown().optional(),
  warnings: z.array(z.string()),
  usage: Usage.nullable(),
  createdAt: instant,
  startedAt: instant.nullable(),
  completedAt: instant.nullable(),
  updatedAt: instant,
});
export type Job = z.infer<typeof Job>;

export const JobPage = z.object({ jobs: z.array(Job), nextCursor: z.string().nullable() });
export type JobPage = z.infer<typeof JobPage>;

export const JobFilter = z.object({
  status: someOf(JOB_STATUSES).optional(),
  type: oneOf(JOB_TYPE_NAMES).optional(),
  runner: Name.optional(),
  /** A job's whole id, for its follow-ups and retries. */
  parent: z.string().max(64).optional(),
  /** A token's name. */
  createdBy: Name.optional(),
  /** For the jobs that have ended since then. */
  since: Instant.optional(),
  /** A part of the title or the name in any letter case, or the start of the id. */
  q: z.string().max(LIMITS.titleChars).optional(),
  order: oneOf(['desc', 'asc']).optional(),
  limit: wholeNumber(1, LIMITS.pageMax).optional(),
  cursor: pageCursor(/^\d{1,15}$/).optional(),
});
export type JobFilter = z.output<typeof JobFilter>;

export const JobPatch = fields({
  id: z.string().optional(),
  status: oneOf(JOB_STATUSES).optional(),
  error: z.string().optional(),
  errorKind: oneOf(ERROR_KINDS).optional(),
  output: z.string().optional(),
  sessionId: SessionId.optional(),
  retryAt: Instant.optional(),
  runner: Name.optional(),
  leaseToken: z.string().max(200).optional(),
  /** A script has passed on every message up to this `seq`. */
  heard: wholeNumber(0, TALK_LIMITS.messages).optional(),
});
export type JobPatch = z.output<typeof JobPatch>;

/** A claim's answer also has the token of the new lease. */
export const PatchedJob = Job.extend({ leaseToken: z.string().optional() });
export type PatchedJob = z.infer<typeof PatchedJob>;

/** The job that was answered, and the ids of all that got the answer. */
export const AnsweredJob = Job.extend({ answered: z.array(z.string()) });
export type AnsweredJob = z.infer<typeof AnsweredJob>;

export const Why = z.object({
  code: z.string(),
  summary: z.string(),
  /** Null when nobody needs to do anything. */
  fix: z.string().nullable(),
  /** The runner that has the job, or is likeliest to take it. */
  runner: z.string().nullable(),
});
export type Why = z.infer<typeof Why>;
