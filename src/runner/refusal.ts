import type { ErrorKind } from '../protocol/job-status.ts';

/** Why a job cannot start on this runner, with the fix. It becomes the job's error. */
export class Refusal extends Error {
  constructor(
    readonly errorKind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}
