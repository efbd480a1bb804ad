import { z } from 'zod';
import { JOB_STATUSES } from './job-status.ts';

const EVENT_TYPES = [
  'prompt',
  'queued',
  'start',
  'progress',
  'rate_limited',
  'completion',
  'message',
  'delivered',
  'question',
  'answer',
] as const;

/** One message of a job's append-only history, the channel `#job-ID`. */
export const JobEvent = z.object({
  /** Counts from 1 within the job, with no gaps. */
  seq: z.int(),
  type: z.enum(EVENT_TYPES),
  at: z.iso.datetime(),
  /** The job's status once this had happened. */
  status: z.enum(JOB_STATUSES),
  text: z.string(),
  data: z.record(z.string(), z.unknown()),
  /** The name of the token of the person who caused it, if one did. */
  by: z.string().optional(),
});
export type JobEvent = z.infer<typeof JobEvent>;

export const JobHistory = z.object({
  channel: z.string(),
  events: z.array(JobEvent),
  nextCursor: z.string().nullable(),
});
export type JobHistory = z.infer<typeof JobHistory>;
