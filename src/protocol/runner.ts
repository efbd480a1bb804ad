import { z } from 'zod';
import { BackendName, ShownBackend } from './backend-name.ts';
import { PERMISSIONS } from './backends.ts';
import { fields, Name, wholeNumber } from './fields.ts';
import { Folder } from './job-request.ts';
import { LIMITS } from './limits.ts';
import { SANDBOX_MODES } from './sandbox.ts';

/** The runner that a heartbeat or a claim is for when it names none. */
export const DEFAULT_RUNNER = 'bifrost';

export const Root = z.object({
  name: z.string(),
  /** With symlinks resolved. */
  path: z.string(),
  /** The path as its owner wrote it, where that differs. */
  alias: z.string().optional(),
});
export type Root = z.infer<typeof Root>;

/** What a runner declares about itself. Absent roots or capabilities mean "any", and absent backends the built-in ones. */
export const RunnerProfile = z.object({
  version: z.string().optional(),
  slots: z.int().min(0).max(LIMITS.slots).optional(),
  labels: z.array(z.string()).optional(),
  backends: z.array(z.string()).optional(),
  /** For each backend that it lacks: why, and the fix. */
  missing: z.record(z.string(), z.string()).optional(),
  /** The first is where a job with no folder works. */
  roots: z.array(Root).optional(),
  /** The URLs under which it may clone. */
  repos: z.array(z.string()).optional(),
  permissions: z.enum(PERMISSIONS).optional().catch('full'),
  /** Features that a job can depend on: see `capabilitiesFor`. */
  capabilities: z.array(z.string()).optional(),
  /** For each feature of its version that it cannot offer, such as `sandbox`: why, and the fix. */
  lacks: z.record(z.string(), z.string()).optional(),
  /** With `always`, it confines every job. */
  sandbox: z.enum(SANDBOX_MODES).optional().catch('optional'),
  /** Changes when the runner starts and when its `.env` changes, which is when a held backend is worth a trial. */
  credentialsStamp: z.string().optional(),
  /** Why it takes no jobs just now, such as a full disk or a shutdown, with the fix. */
  unavailable: z.string().optional(),
});
export type RunnerProfile = z.infer<typeof RunnerProfile>;

const HOLD_KINDS = ['rate_limit', 'auth', 'billing', 'reserve'] as const;

/** A backend, or one model of it, that gets no jobs on a runner until one trial job has passed. */
export const Hold = z.object({
  backend: ShownBackend,
  model: z.string().nullable(),
  kind: z.enum(HOLD_KINDS),
  reason: z.string(),
  since: z.iso.datetime(),
  /** When the next trial may start. */
  until: z.iso.datetime(),
  /** Trials that have failed in a row. */
  strikes: z.int(),
  trialJobId: z.string().nullable(),
});
export type Hold = z.infer<typeof Hold>;

export const Runner = z.object({
  name: z.string(),
  online: z.boolean(),
  lastHeartbeatAt: z.iso.datetime(),
  version: z.string().nullable(),
  slots: z.int().nullable(),
  activeJobs: z.int(),
  backends: z.array(z.string()),
  missing: z.record(z.string(), z.string()),
  labels: z.array(z.string()),
  /** Null for a runner that declares none, and so takes any folder. */
  roots: z.array(Root).nullable(),
  repos: z.array(z.string()).optional(),
  permissions: z.enum(PERMISSIONS).nullable(),
  /** The features that it supports. Null for a runner that declares none, and so takes any job. */
  capabilities: z.array(z.string()).nullable().optional(),
  lacks: RunnerProfile.shape.lacks,
  sandbox: z.enum(SANDBOX_MODES).optional(),
  unavailable: z.string().nullable(),
  /** It finishes the jobs that it has started, and gets no others. */
  draining: z.boolean(),
  holds: z.array(Hold),
});
export type Runner = z.infer<typeof Runner>;

export const Heartbeat = fields({
  runner: Name.optional(),
  /** The same as `runner`. */
  name: Name.optional(),
  backends: z.array(BackendName).max(20).optional(),
  labels: z.array(Name).max(50).optional(),
  roots: z.array(Folder).max(100).optional(),
  slots: wholeNumber(0, LIMITS.slots).optional(),
});
export type Heartbeat = z.output<typeof Heartbeat>;

export const HeartbeatReply = Runner.extend({ ok: z.literal(true), heartbeatSeconds: z.number() });
export type HeartbeatReply = z.infer<typeof HeartbeatReply>;

export const ReleaseRequest = fields({ backend: BackendName.optional() });

export const Health = z.object({
  status: z.literal('ok'),
  online: z.boolean(),
  /** Seconds since this instance of the Worker began to serve. */
  uptime: z.number(),
  activeJobs: z.int(),
  version: z.string(),
  /** Present while one of the plane's own duties fails. Its log has the errors. */
  faults: z.array(z.object({ duty: z.string(), since: z.iso.datetime() })).optional(),
  /** The plane's clock. */
  now: z.iso.datetime(),
});
export type Health = z.infer<typeof Health>;
