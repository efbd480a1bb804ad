import { z } from 'zod';
import { JOB_STATUSES } from './job-status.ts';

const instant = z.iso.datetime();

/** A stretch of a job's life on one runner. */
export const Span = z.object({
  kind: z.enum(['running', 'rate_limited']),
  runner: z.string(),
  start: instant,
  /** These two are null while it lasts. */
  end: instant.nullable(),
  became: z.enum(JOB_STATUSES).nullable(),
});
export type Span = z.infer<typeof Span>;

/** Exported, since that names it in the OpenAPI document. */
export const OverviewJob = z.object({
  id: z.string(),
  title: z.string(),
  status: z.enum(JOB_STATUSES),
  completedAt: instant.nullable(),
  costUsd: z.number().nullable(),
  /** How many parts of its usage have an unknown cost. */
  unpriced: z.int().optional(),
  spans: z.array(Span),
});

export const Overview = z.object({
  from: instant,
  /** Neither a count nor the list of ended jobs goes beyond this. */
  limit: z.int(),
  counts: z.object({ scheduled: z.int(), pending: z.int(), running: z.int(), rate_limited: z.int() }),
  /** Those that have started and not ended, then those that have ended since `from`, latest first. */
  jobs: z.array(OverviewJob),
});
export type Overview = z.infer<typeof Overview>;
