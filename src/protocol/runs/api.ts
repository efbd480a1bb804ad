// A run is a process whose steps are jobs, approvals and timers. These are its shapes in the API.
import { z } from 'zod';
import { fields, matching, Name, oneOf, quoted, wholeNumber } from '../fields.ts';
import { pageCursor, SeqCursor, someOf } from '../filters.ts';
import { isAbsoluteFolder } from '../folders.ts';
import { Job, Why } from '../job.ts';
import { Folder } from '../job-request.ts';
import { JOB_STATUSES } from '../job-status.ts';
import { LIMITS } from '../limits.ts';
import { STEP_KINDS, STEP_STATUSES } from './journal.ts';
import { RunValue } from './limits.ts';
import { TaskDefaults } from './task-defaults.ts';

export const RUN_STATES = ['running', 'waiting', 'completed', 'failed', 'cancelled'] as const;
export type RunState = (typeof RUN_STATES)[number];

/** A failed run is not live, but `run:iterate` makes it so again. */
export const isLive = (state: RunState): boolean => state === 'running' || state === 'waiting';

/** The codes of a run's `why` with which it has ended, or moves on by itself. */
const GOING_ON = ['starting', 'running', 'task', 'sleep', 'completed', 'failed', 'cancelled'];

export const needsPerson = ({ code }: Why): boolean => !GOING_ON.includes(code);

const instant = z.iso.datetime();

const AbsolutePath = Folder.refine(isAbsoluteFolder, {
  error: ({ input }) => `must be an absolute path on the runner's machine, not ${quoted(input)}.`,
});

export const RunRequest = fields({
  processId: matching(/^[^\p{C}]{1,200}$/u, 'is one line of up to 200 characters'),
  entry: AbsolutePath,
  /** By default the default export, or else the one named `process`. */
  exportName: matching(/^[\p{L}_$][\p{L}\p{N}_$]{0,199}$/u, 'is the name of an export').optional(),
  inputs: RunValue.optional(),
  /** The run's folder. By default the entry's. */
  cwd: AbsolutePath.optional(),
  runner: Name.optional(),
  tasks: TaskDefaults.optional(),
  /** The runner keeps the run's journal, state and steps as files in a folder inside this one. */
  runsDir: AbsolutePath.optional(),
  /** Breakpoints in Babysitter's form are approved with nobody asked. */
  nonInteractive: z.boolean().optional(),
});
export type RunRequest = z.output<typeof RunRequest>;

export const Run = z.object({
  runId: z.string(),
  processId: z.string(),
  state: z.enum(RUN_STATES),
  entry: z.string(),
  exportName: z.string().nullable(),
  folder: z.string(),
  /** The runner that its process runs on, or that was asked for. */
  runnerName: z.string().nullable(),
  /** How many times its process has been loaded. */
  iteration: z.int(),
  /** Its source changed, and it waits for `run:iterate`. */
  paused: z.boolean(),
  /** Its steps and its log lines: what counts against the limit. */
  steps: z.int(),
  pendingSteps: z.int(),
  error: z.string().nullable(),
  eventCount: z.int(),
  createdBy: z.string().nullable().optional(),
  createdAt: instant,
  updatedAt: instant,
  completedAt: instant.nullable(),
  /** It is live, and will not move on by itself: it needs an approval, `run:iterate`, a runner or some other fix. */
  needsPerson: z.boolean().optional(),
});
export type Run = z.infer<typeof Run>;

/** One step of a run, of any kind. */
export const Task = z.object({
  effectId: z.string(),
  key: z.string(),
  kind: z.enum(STEP_KINDS),
  status: z.enum(STEP_STATUSES),
  /** A job's title, a breakpoint's question, a hook's name. */
  title: z.string(),
  /** The newest job of a step of the kind `task`. */
  jobId: z.string().nullable(),
  /** When a pending sleep ends. */
  wakeAt: instant.nullable(),
  /** A breakpoint whose rejection goes to the process, and does not fail the run. */
  returnsRejection: z.boolean().optional(),
  /** How many times it has been asked for. */
  attempt: z.int(),
  error: z.string().nullable(),
  requestedAt: instant,
  resolvedAt: instant.nullable(),
  /** These three are there while it is pending. `jobStatus` is for a step of the kind `task`. */
  jobStatus: z.enum(JOB_STATUSES).optional(),
  why: Why.optional(),
  needsPerson: z.boolean().optional(),
});
export type Task = z.infer<typeof Task>;

export const RunDetail = Run.extend({
  inputs: z.unknown(),
  output: z.unknown(),
  /** The hash of the journal's RUN_COMPLETED, which vouches for every event before it. */
  completionProof: z.string().nullable(),
  /** The first pending steps of a live run, breakpoints first. */
  waitingOn: z.array(Task),
  why: Why,
});
export type RunDetail = z.infer<typeof RunDetail>;

export const RunFilter = z.object({
  state: someOf(RUN_STATES).optional(),
  limit: wholeNumber(1, LIMITS.pageMax).optional(),
  cursor: pageCursor(/^\d{1,15}-\w+$/).optional(),
});
export type RunFilter = z.output<typeof RunFilter>;

export const ListedRun = Run.extend({
  /** How many steps have each status. Log lines are no steps. */
  stepCounts: z.record(z.enum(STEP_STATUSES), z.int()).optional(),
  why: Why.optional(),
});
export type ListedRun = z.infer<typeof ListedRun>;

export const RunPage = z.object({ runs: z.array(ListedRun), nextCursor: z.string().nullable() });
export type RunPage = z.infer<typeof RunPage>;

export const JournalFilter = z.object({
  order: oneOf(['asc', 'desc']).optional(),
  limit: wholeNumber(1, LIMITS.pageEvents).optional(),
  cursor: SeqCursor.optional(),
});
export type JournalFilter = z.output<typeof JournalFilter>;

export const TaskFilter = z.object({
  status: oneOf(STEP_STATUSES).optional(),
  cursor: SeqCursor.optional(),
});
export type TaskFilter = z.output<typeof TaskFilter>;

export const TaskPage = z.object({ tasks: z.array(Task), nextCursor: z.string().nullable() });
export type TaskPage = z.infer<typeof TaskPage>;

export const TaskDetail = Task.extend({
  /** What the process asked for, as the journal has it. */
  definition: z.record(z.string(), z.unknown()),
  /** A job's payload, a breakpoint's context, a hook's payload. */
  inputs: z.unknown(),
  stdout: z.string(),
  stderr: z.string(),
  /** Null while it is pending. */
  result: z
    .object({
      status: z.enum(['ok', 'error']),
      value: z.unknown(),
      output: z.string().nullable(),
      error: z.string().nullable(),
      exitCode: z.int().nullable(),
    })
    .nullable(),
  job: Job.nullable(),
  /** Each time that it was asked for, oldest first. `error` is why that one did not stand. */
  attempts: z.array(Task.pick({ jobId: true, error: true, requestedAt: true, resolvedAt: true })).optional(),
});
export type TaskDetail = z.infer<typeof TaskDetail>;

/** A person's result for a pending step. For a breakpoint, `ok` approves and `error` rejects. */
export const TaskResult = fields({
  status: oneOf(['ok', 'error']),
  value: RunValue.optional(),
  error: z.string().max(LIMITS.errorChars).optional(),
});
export type TaskResult = z.output<typeof TaskResult>;

export const IterateRequest = fields({ iteration: wholeNumber(0, 1_000_000).optional() });
export type IterateRequest = z.output<typeof IterateRequest>;

export const RunVerdict = z.object({
  runId: z.string(),
  ok: z.boolean(),
  /** How many events, from the first, are sound. */
  events: z.int(),
  firstBadEvent: z.int().nullable(),
  /** What is wrong with the journal, or with the state that is kept beside it. */
  problem: z.string().nullable(),
  fix: z.string().nullable(),
});
export type RunVerdict = z.infer<typeof RunVerdict>;
