// What makes a job's work trustworthy: its own worktree, a verification, a proven loop. Requests and their results.

import { z } from 'zod';
import { fields, matching, Prose, wholeNumber } from './fields.ts';
import { StoredFiles } from './files.ts';
import { TALK_LIMITS } from './talk.ts';

export const DEFAULT_ROUNDS = 3;
const DEFAULT_VERIFY_SECONDS = 1800;
export const DEFAULT_MAX_ITERATIONS = 20;

const ShellLine = Prose.max(10_000);

// It reaches git's arguments, so it cannot start with a dash. Git has the last word on the rest.
export const GitName = matching(
  /^[^\s\p{C}-][^\s\p{C}]{0,199}$/u,
  'is a git name with no spaces, such as main or fix/login',
);

/** Lets a short form, such as `true` or one line, stand for the object. It is stored as it was given. */
export function orShort<Long extends z.ZodType, Short extends z.ZodType>(long: Long, short: Short, shortType: string) {
  return z.union([long, short], {
    error: ({ input, errors }) => {
      const [issue] = errors[typeof input === shortType ? 1 : 0] ?? [];
      return issue && [z.core.toDotPath(issue.path), issue.message].filter(Boolean).join(' ');
    },
  });
}

const WorktreeOptions = fields({
  base: GitName.optional(),
  branch: GitName.optional(),
  push: z.boolean().optional(),
  /** Land the change once the job is done. */
  land: z.boolean().optional(),
  /** Open a pull request once the job is done. It implies `push`. */
  pr: z.boolean().optional(),
  /** Begin from the base as the remote has it now. */
  fetch: z.boolean().optional(),
  setup: ShellLine.optional(),
  copy: z.union([Prose.max(1000), z.array(Prose.max(1000)).max(100)]).optional(),
});
export type WorktreeOptions = z.output<typeof WorktreeOptions>;
export const Worktree = orShort(WorktreeOptions, z.boolean(), 'boolean');

/** The long form. Undefined for a job that wants no worktree. */
export const worktreeOptions = (worktree?: z.output<typeof Worktree>): WorktreeOptions | undefined =>
  worktree === true ? {} : worktree || undefined;

const VerifyOptions = fields({
  command: ShellLine,
  /** How many times the command may run. After each failure but the last, the agent gets its output. */
  rounds: wholeNumber(1, 20).optional(),
  timeoutSeconds: wholeNumber(1, 86_400).optional(),
});
export const Verify = orShort(VerifyOptions, ShellLine, 'string');

/** The long form, with its defaults. */
export function verifyOptions(verify?: z.output<typeof Verify>) {
  if (verify === undefined) return undefined;
  const given = typeof verify === 'string' ? { command: verify } : verify;
  const { command, rounds = DEFAULT_ROUNDS, timeoutSeconds = DEFAULT_VERIFY_SECONDS } = given;
  return { command, rounds, timeoutSeconds };
}

export const Diffstat = z.object({ files: z.int(), insertions: z.int(), deletions: z.int() });
export type Diffstat = z.infer<typeof Diffstat>;

export const Verification = z.object({
  command: z.string().max(10_000),
  passed: z.boolean(),
  rounds: z.int(),
  /** The end of what the last round printed. */
  output: z.string().max(8000),
});
export type Verification = z.infer<typeof Verification>;

export const LANDING_METHODS = ['merge', 'squash', 'rebase'] as const;
export type LandingMethod = (typeof LANDING_METHODS)[number];

export const LANDING_ERROR_KINDS = ['conflict', 'verify', 'blocked'] as const;

/** What has become of one change in a landing. */
export const LandingResult = z.object({
  changeId: z.string().max(64),
  /** `deferred`: it was not tried, because a change that it is stacked on did not land. */
  result: z.enum(['landed', 'deferred', ...LANDING_ERROR_KINDS]).catch('blocked'),
  target: z.string().max(250).optional(),
  /** For `landed`: the target's commit that has it, and whether a check passed on what the target moved to. */
  landedCommit: z.string().max(64).optional(),
  verified: z.boolean().optional(),
  /** The files that conflict, the end of the check's output, or what is in the way and what to do. For `landed`, a warning. */
  message: z.string().max(4000).optional(),
  /** For `verify`: the check that failed, as it was given. Absent if a `setup` failed. */
  check: z.object({ command: z.string().max(10_000), timeoutSeconds: z.number() }).optional(),
});
export type LandingResult = z.infer<typeof LandingResult>;

/** What a job has to show. A runner reports the fields that it has news of, and the record has them all, or null. */
export const Work = z.object({
  branch: z.string().max(250),
  commit: z.string().max(64),
  /** Against the commit that the branch began at. */
  diffstat: Diffstat,
  pushed: z.boolean(),
  /** The repository's folder, and the local branch that the job began from. */
  repository: z.string().max(4096),
  target: z.string().max(250),
  /** The URL of the repository's remote, without a login. */
  remote: z.string().max(4096),
  /** A landing's results so far. */
  results: z.array(LandingResult).max(200),
  verification: Verification,
  artifacts: StoredFiles,
  /** An autopilot job's iterations so far. */
  iterations: z.int(),
  /** Why its loop ended: `promise`, `max_iterations` or `runaway`. */
  stopReason: z.string().max(64),
  /** The commands that its agent was denied, each as `payload.allow` would take it. */
  denied: z.array(z.string().max(TALK_LIMITS.commandChars)).max(TALK_LIMITS.commands),
  sandboxed: z.boolean(),
});
export type Work = z.infer<typeof Work>;

/** The warning of a job that is done in name only. The report lists such a job among what needs a person. */
export const ENDED_ON_A_QUESTION =
  'The agent changed nothing and ended on a question. Read its last message, and answer with: bifrost resume ID "ANSWER"';
