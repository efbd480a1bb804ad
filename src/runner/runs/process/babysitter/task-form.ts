import type { FinishedTask, TaskJob } from '../../../../protocol/runs/process.ts';
import type { Fields } from './sdk.ts';

export interface TaskCall {
  id: string;
  definition: Fields;
  args: unknown;
  effectId: string;
  /** The folder that the process works in. */
  folder: string;
  isInParallel: boolean;
  isSandboxed: boolean;
  /** The journal has its job, so only `read` will be used. */
  hasJob: boolean;
}

/** A task of some kind as a job of ours, and how to read that job's result as the process expects it. */
export interface TaskForm {
  job: TaskJob;
  schema?: Fields;
  read(finished: FinishedTask): unknown;
}
