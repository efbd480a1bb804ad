// A change is one job's branch, followed through its follow-ups, until it lands on its target or is discarded.
import { z } from 'zod';
import { fields, oneOf, Prose, wholeNumber } from './fields.ts';
import { pageCursor, someOf } from './filters.ts';
import { Why } from './job.ts';
import { LIMITS } from './limits.ts';
import { Diffstat, GitName, LANDING_ERROR_KINDS, LANDING_METHODS } from './work.ts';

export const CHANGE_STATES = ['open', 'landing', 'landed', 'discarded'] as const;
export type ChangeState = (typeof CHANGE_STATES)[number];

export const CHANGE_LIMITS = {
  /** In one request to land, and in one batch of a landing. */
  landedAtOnce: 200,
  /** A runner watches this many of its changes, the newest first. */
  watched: 500,
  commentChars: 4000,
  /** Of one change, that no agent has been sent yet. */
  unsentComments: 200,
  /** How long a discarded change can be restored. */
  restoreDays: 30,
} as const;

const instant = z.iso.datetime();

export const PullRequest = z.object({
  number: z.int(),
  url: z.string(),
  state: z.enum(['open', 'merged', 'closed']),
  /** What the forge's checks say of its last commit, all together. */
  checks: z.enum(['none', 'pending', 'success', 'failure']),
  /** Why its agent gets no more feedback, and what a person can do. */
  needsPerson: z.string().nullable(),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const Change = z.object({
  /** The id of its first job. The id of any of its jobs finds it. */
  id: z.string(),
  /** Oldest first. */
  jobIds: z.array(z.string()),
  /** The last of them that has committed. Its diff and verification are the change's. */
  headJobId: z.string(),
  /** The same, mendings aside: its last message sums the change up. */
  summaryJobId: z.string(),
  /** A follow-up that has not ended. Until it has, the change cannot be landed, revised or discarded. */
  activeJobId: z.string().nullable(),
  title: z.string(),
  branch: z.string(),
  commit: z.string(),
  /** The branch that it lands on. Null until its runner has told. */
  target: z.string().nullable(),
  runnerName: z.string(),
  /** The repository's folder on that runner. Null until it has told. */
  repository: z.string().nullable(),
  state: z.enum(CHANGE_STATES),
  /** The name of the token of the person who had it landed, discarded or opened again, if one did. */
  by: z.string().nullable().optional(),
  /** False if its job failed or was cancelled. `land --all` leaves such a change out. */
  finished: z.boolean(),
  /** A check has passed on `commit`. Once it has landed: a check passed on the result. */
  verified: z.boolean(),
  diffstat: Diffstat,
  /** The ids of the changes whose commits it builds on. */
  stackedOn: z.array(z.string()),
  /** The ids of the open changes that it would conflict with. */
  conflictsWith: z.array(z.string()),
  conflictsWithTarget: z.boolean(),
  /** Why its last landing failed, with the files and the fix. */
  error: z.string().nullable(),
  errorKind: z.enum(LANDING_ERROR_KINDS).nullable(),
  /** What else its owner should know, such as that it was merged by hand, or that a push failed. */
  note: z.string().nullable(),
  /** The job that has the log of its latest landing. */
  landingJobId: z.string().nullable(),
  landedCommit: z.string().nullable(),
  /** Its `headJobId` when a person last asked to land it. If that differs now, an agent has changed it since. */
  reviewedJobId: z.string().nullable(),
  /** Its `headJobId` at the last look, and the version of each file that was marked as seen, by path. */
  seenJobId: z.string().nullable(),
  seenFiles: z.record(z.string(), z.string()),
  unsentComments: z.int(),
  /** Null until the forge has one. */
  pullRequest: PullRequest.nullable(),
  /** One has been asked for. While there is none, `error` says what is in the way, if anything is. */
  wantsPullRequest: z.boolean().optional(),
  createdAt: instant,
  updatedAt: instant,
});
export type Change = z.infer<typeof Change>;

export const Comment = z.object({
  id: z.string(),
  /** Null for a comment on the whole change. */
  path: z.string().nullable(),
  line: z.int().nullable(),
  /** `old` is a line that the change removes, by its number before. */
  side: z.enum(['new', 'old']),
  body: z.string(),
  /** The lines of the diff around it, as they were when it was made. */
  code: z.string().nullable(),
  by: z.string().nullable().optional(),
  /** The change's `headJobId` then. */
  onJobId: z.string(),
  /** The follow-up that was given it. Null while it is unsent. */
  sentToJobId: z.string().nullable(),
  createdAt: instant,
});
export type Comment = z.infer<typeof Comment>;

export const ChangeDetail = Change.extend({ why: Why, comments: z.array(Comment) });
export type ChangeDetail = z.infer<typeof ChangeDetail>;

export const ChangePage = z.object({ changes: z.array(Change), nextCursor: z.string().nullable() });
export type ChangePage = z.infer<typeof ChangePage>;

export const ChangeFilter = z.object({
  /** By default `open,landing`, which come in a good order to land them. With any other, the newest come first. */
  state: someOf([...CHANGE_STATES, 'all']).optional(),
  limit: wholeNumber(1, LIMITS.pageMax).optional(),
  cursor: pageCursor(/^\d{1,15}$/).optional(),
});
export type ChangeFilter = z.output<typeof ChangeFilter>;

const howToLand = {
  /** By default the change's `target`. */
  into: GitName.optional(),
  method: oneOf(LANDING_METHODS).optional(),
  /** Push the target afterwards. By default as the job's `worktree.push` says. */
  push: z.boolean().optional(),
};

export const LandRequest = fields(howToLand);
export type LandRequest = z.output<typeof LandRequest>;

/** It takes all of `ids` or none. `all` takes what can land, and says what it has left out. */
export const LandManyRequest = fields({
  ids: z.array(z.string().max(200)).min(1).max(CHANGE_LIMITS.landedAtOnce).optional(),
  all: z.literal(true).optional(),
  ...howToLand,
}).refine(({ ids, all }) => (ids === undefined) !== (all === undefined), 'needs either ids or "all": true.');
export type LandManyRequest = z.output<typeof LandManyRequest>;

export const LandManyResult = z.object({
  /** In the order that they land. */
  changes: z.array(Change),
  leftOut: z.array(z.object({ id: z.string(), title: z.string(), reason: z.string() })),
});
export type LandManyResult = z.infer<typeof LandManyResult>;

const FilePath = z.string().min(1).max(4096);

export const CommentRequest = fields({
  path: FilePath.optional(),
  line: wholeNumber(1, 100_000_000).optional(),
  side: oneOf(['new', 'old']).optional(),
  body: Prose.max(CHANGE_LIMITS.commentChars),
}).refine(({ path, line }) => line === undefined || path !== undefined, 'has a line, which needs a path.');
export type CommentRequest = z.output<typeof CommentRequest>;

export const ReviseRequest = fields({ prompt: Prose.optional() });
export type ReviseRequest = z.output<typeof ReviseRequest>;

export const SeenRequest = fields({
  /** The `headJobId` that has been looked at. */
  jobId: z.string().max(64).optional(),
  /** Marks each path as seen in this version. An empty version takes the mark off. */
  files: z.record(FilePath, z.string().max(4400)).optional(),
});
export type SeenRequest = z.output<typeof SeenRequest>;
