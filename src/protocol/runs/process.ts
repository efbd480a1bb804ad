// The types for authors of process files.
import type { Job } from '../job.ts';
import type { JobInput } from '../job-request.ts';
import type { GateHook, HookOutcome } from './hooks.ts';

/** A job as `POST /api/remote-jobs` takes it. With no folder, or a relative one, it works from the run's. */
export type TaskJob = Omit<JobInput, 'after' | 'inherit'>;

export interface TaskOptions {
  /** A JSON Schema for the agent's closing message, or for a shell job's stdout. */
  schema?: Record<string, unknown>;
  /** How many more times an agent is asked if it misses the schema. By default 2. */
  retries?: number;
}

/** `value` is the JSON that met the schema, or that a person posted. */
export type FinishedTask<Value = unknown> = Job & { output: string; value: Value };

export interface BreakpointOptions {
  question: string;
  /** Shown to whoever decides. */
  context?: unknown;
}

export interface Approval<Value = unknown> {
  approved: true;
  /** What was posted with the approval, or null. */
  value: Value;
}

/** What a step that failed throws. */
export interface StepError extends Error {
  name: 'StepError';
  key: string;
  effectId: string;
  /** The record of a task's job, if one was made. */
  job?: Job;
}

/** Each step has a key that is unique within the run. A replay finds the step's result by it. */
export interface ProcessContext {
  runId: string;
  /** Where tasks work by default, and where hooks are looked for first. */
  folder: string;
  task<Value = unknown>(key: string, job: TaskJob, options?: TaskOptions): Promise<FinishedTask<Value>>;
  /** Waits for a person. A rejection fails the run, whatever the process would catch. */
  breakpoint<Value = unknown>(key: string, options: BreakpointOptions): Promise<Approval<Value>>;
  sleep(key: string, ms: number): Promise<void>;
  /** Takes a date, epoch milliseconds, or an ISO 8601 time with its zone. */
  sleepUntil(key: string, time: Date | number | string): Promise<void>;
  /** Runs the hooks of that name, and throws if one vetoes. */
  hook(key: string, name: GateHook, payload?: Record<string, unknown>): Promise<HookOutcome[]>;
  /** The name is the key too. */
  hook(name: GateHook, payload?: Record<string, unknown>): Promise<HookOutcome[]>;
  /** Writes to the journal once, however often the process is replayed. The message is the key by default. */
  log(key: string, message?: string, data?: unknown): void;
  /** The plane's time when this step was first reached. */
  now(key: string): Promise<Date>;
}

export type Process<Inputs = unknown, Output = unknown> = (
  inputs: Inputs,
  ctx: ProcessContext,
) => Output | Promise<Output>;
