import { z } from 'zod';
import { fields, Name, oneOf, TimeZone } from './fields.ts';
import { JobRequest } from './job-request.ts';
import { JOB_STATUSES } from './job-status.ts';
import { Cron } from './schedule-cron.ts';
import { jsonBytes } from './text.ts';

export const SCHEDULE_LIMITS = { schedules: 200, jobBytes: 100_000, history: 20 } as const;

/** What a tick does while the schedule's last job is unfinished: nothing, start another, or cancel it and start anew. */
export const OVERLAP_RULES = ['skip', 'allow', 'replace'] as const;
/** What becomes of the ticks that passed while the plane was down: one job for them all, or none. */
export const MISSED_RULES = ['once', 'skip'] as const;

const ScheduledJob = JobRequest.superRefine((job, context) => {
  for (const field of ['scheduledAt', 'after', 'name'] as const) {
    if (job[field] === undefined) continue;
    context.addIssue({ code: 'custom', path: [field], message: 'does not go with a schedule. Leave it out.' });
  }
  const bytes = jsonBytes(job);
  if (bytes > SCHEDULE_LIMITS.jobBytes) {
    context.addIssue(
      `is ${bytes} bytes, and the limit in a schedule is ${SCHEDULE_LIMITS.jobBytes}. Put long material in a file that the prompt names.`,
    );
  }
});

const required = { name: Name, cron: Cron, job: ScheduledJob };
const optional = {
  timeZone: TimeZone.optional(),
  overlap: oneOf(OVERLAP_RULES).optional(),
  missed: oneOf(MISSED_RULES).optional(),
  paused: z.boolean().optional(),
};

export const ScheduleRequest = fields({ ...required, ...optional });
export type ScheduleRequest = z.output<typeof ScheduleRequest>;
export type ScheduleInput = z.input<typeof ScheduleRequest>;

/** A `job` replaces the whole of the earlier one. A `jobPatch` is a JSON Merge Patch, and changes only what it names. */
export const ScheduleChange = fields({
  ...z.object(required).partial().shape,
  ...optional,
  jobPatch: z.record(z.string(), z.unknown()).optional(),
});
export type ScheduleChangeInput = z.input<typeof ScheduleChange>;
export type ScheduleChange = z.output<typeof ScheduleChange>;

const instant = z.iso.datetime();

/** What became of one tick, or of several in a row that had the same fate and made no job. */
export const Tick = z.object({
  outcome: z.enum(['created', 'manual', 'overlapped', 'missed', 'failed']),
  /** The time of the tick, or of the first of them. */
  at: instant,
  count: z.int(),
  /** The job that it created, or the unfinished one that was in its way. */
  jobId: z.string().nullable(),
  /** The same in a sentence. */
  text: z.string(),
});
export type Tick = z.infer<typeof Tick>;

export const Schedule = z.object({
  id: z.string(),
  name: z.string(),
  cron: z.string(),
  timeZone: z.string(),
  /** A list cuts its long texts short. */
  job: JobRequest,
  overlap: z.enum(OVERLAP_RULES),
  missed: z.enum(MISSED_RULES),
  paused: z.boolean(),
  /** Why the plane has paused it, if it did. */
  error: z.string().nullable(),
  /** Null while it is paused. */
  nextRunAt: instant.nullable(),
  lastJob: z.object({ id: z.string(), status: z.enum(JOB_STATUSES), createdAt: instant }).nullable(),
  /** The latest entries, newest first. */
  history: z.array(Tick),
  createdBy: z.string().nullable().optional(),
  createdAt: instant,
  updatedAt: instant,
});
export type Schedule = z.infer<typeof Schedule>;
