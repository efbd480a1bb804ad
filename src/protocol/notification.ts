import { z } from 'zod';
import { fields, Name, oneOf } from './fields.ts';
import type { Job } from './job.ts';
import type { Question } from './talk.ts';

export const NOTIFICATION_EVENTS = [
  'done',
  'failed',
  'rate_limited',
  'approval_needed',
  'runner_offline',
  'run_completed',
  'run_failed',
] as const;
export type NotificationEvent = (typeof NOTIFICATION_EVENTS)[number];

export const NOTIFICATION_FORMATS = ['webhook', 'slack', 'discord', 'ntfy'] as const;
export type NotificationFormat = (typeof NOTIFICATION_FORMATS)[number];

export const MAX_TARGETS = 20;

// No message quotes the URL or the token: both are secrets.
const TargetUrl = z
  .url({
    protocol: /^https?$/,
    normalize: true,
    abort: true,
    error: 'must be a URL that starts with https:// or http://.',
  })
  .max(2000)
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'cannot hold a user name or a password. Give a token.');

const Event = z.preprocess(
  (word: NotificationEvent) => (typeof word === 'string' ? word.trim().replace(/[ -]/g, '_') : word),
  oneOf(NOTIFICATION_EVENTS),
);

const optional = {
  /** By default what the URL's host suggests, else `webhook`. */
  format: oneOf(NOTIFICATION_FORMATS).optional(),
  /** By default all of them. */
  events: z.array(Event).min(1, 'is empty. Choose at least one event.').max(50).optional(),
  /** Sent as `Authorization: Bearer`. An empty one removes it. */
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{0,2000}$/, 'has a character that no token has, or is too long. Copy it again.')
    .optional(),
};

export const TargetRequest = fields({ name: Name, url: TargetUrl, ...optional });
export type TargetRequest = z.output<typeof TargetRequest>;

export const TargetChange = fields({
  name: Name.optional(),
  url: TargetUrl.optional(),
  ...optional,
  /** Keeps the token and the format, which a URL on another origin otherwise drops. */
  sameReceiver: z.boolean().optional(),
});
export type TargetChange = z.output<typeof TargetChange>;

const instant = z.iso.datetime();

/** Where notifications go. Its URL, token and signing secret are never read back. */
export const Target = z.object({
  id: z.string(),
  name: z.string(),
  /** The URL without its path. */
  origin: z.string(),
  format: z.enum(NOTIFICATION_FORMATS),
  events: z.array(z.enum(NOTIFICATION_EVENTS)),
  hasToken: z.boolean().optional(),
  /** How many notifications wait to be delivered. */
  backlog: z.int(),
  nextAttemptAt: instant.nullable(),
  lastDeliveredAt: instant.nullable(),
  /** Why the last attempt failed. Null once one has worked. */
  lastError: z.string().nullable(),
  createdAt: instant,
});
export type Target = z.infer<typeof Target>;

/** The secret that signs its deliveries is shown this once. */
export const NewTarget = Target.extend({ secret: z.string() });
export type NewTarget = z.infer<typeof NewTarget>;

export const TestResult = z.object({ delivered: z.boolean(), error: z.string().nullable() });
export type TestResult = z.infer<typeof TestResult>;

/** The body of a delivery in the format `webhook`. */
export interface Notification {
  /** Every target gets the last two, whatever its events. */
  type: NotificationEvent | 'database_filling' | 'test';
  timestamp: string;
  data: {
    /** What happened and what to do, in a few lines. It holds users' and agents' words. */
    text: string;
    /** Its page in the dashboard. */
    url?: string;
    /** Where it waits for a person: the id of its item in the inbox, and that item's page. */
    item?: string;
    inboxUrl?: string;
    /** With `approval_needed` for a job. `text` above has what it asks. */
    question?: Pick<Question, 'id' | 'kind'>;
    job?: Pick<Job, 'id' | 'title' | 'status' | 'errorKind' | 'retryAt' | 'runnerName' | 'branch' | 'scheduleId'>;
    runner?: { name: string; lastHeartbeatAt: string };
    /** The changes that have landed, with `done`, or that could not, with `failed`. */
    changes?: { id: string; title: string; branch: string; target: string | null }[];
    run?: { id: string; effectId?: string };
    /** With the type `failed`, in place of `job`: it could not create its job, and is paused. */
    schedule?: { id: string; name: string };
  };
}
