// The morning report: what ended since a given time, and what is still open.
import { z } from 'zod';
import { ShownBackend } from './backend-name.ts';
import { Change } from './change.ts';
import { Job, Usage, Why } from './job.ts';
import { JOB_STATUSES } from './job-status.ts';

export const REPORT_DEFAULT_HOURS = 12;
/** A report covers at most this many ended jobs, and as many of each open status. */
export const REPORT_MAX_JOBS = 5000;

const ExplainedJob = Job.extend({ why: Why });
export type ExplainedJob = z.infer<typeof ExplainedJob>;

/** What the jobs on one model have spent. `costUsd` is the sum of the known costs, and null if none is known. */
export const Spend = Usage.extend({
  backend: ShownBackend,
  model: z.string().nullable(),
  jobs: z.int(),
  /** Those of `jobs` whose cost is unknown, in whole or in part. */
  unpriced: z.int(),
});
export type Spend = z.infer<typeof Spend>;

/** Its lists hold up to the request's `limit` each, with long texts cut short. Its numbers cover the rest too. */
export const Report = z.object({
  /** Later than was asked for, if more jobs have ended since then than a report covers. */
  since: z.iso.datetime(),
  until: z.iso.datetime(),
  /** There are more jobs than a report covers, so the true numbers are higher. */
  truncated: z.boolean(),
  counts: z.record(z.enum([...JOB_STATUSES, 'branches', 'verified']), z.int()),
  /** The changes that are open or landing, whenever they were made, in a good order to land them. */
  changes: z.array(Change).optional(),
  /** Done, with changes on a branch. */
  branches: z.array(Job),
  /** Done, with no branch to review. */
  finished: z.array(Job),
  /** Done in name only: the agent ended on a question that nobody has answered. These are in `finished` too. */
  questions: z.array(Job).optional(),
  failed: z.array(ExplainedJob),
  cancelled: z.array(Job),
  /** Running or waiting, whenever it was submitted. */
  open: z.array(ExplainedJob),
  /** `seconds` is the time during which at least one job waited for a limit to lift. */
  limits: z.object({ seconds: z.number(), waits: z.int(), jobs: z.int() }),
  spend: z.array(Spend),
  costliest: z.array(Job.pick({ id: true, title: true, backend: true, model: true, usage: true })),
});
export type Report = z.infer<typeof Report>;
