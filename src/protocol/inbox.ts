// The inbox: all that waits for a person.
import { z } from 'zod';
import { Change } from './change.ts';
import { fields } from './fields.ts';
import { ERROR_KINDS } from './job-status.ts';
import { Question } from './talk.ts';

/** The most pressing first: the first four hold work up. */
export const INBOX_KINDS = ['permission', 'question', 'approval', 'forge', 'failure', 'change'] as const;
export type InboxKind = (typeof INBOX_KINDS)[number];

/** The inbox shows this many of each kind. */
export const INBOX_LIMIT = 100;

const Item = z.object({
  /** The id of its job, run or change, as commands take it. Two kinds may have the same. */
  id: z.string(),
  title: z.string(),
  /** What is asked, or what has happened. It holds agents' words. */
  text: z.string(),
  since: z.iso.datetime(),
  /** The page of its job, run or change in the dashboard. */
  path: z.string(),
});

const Asking = Item.extend({
  question: Question,
  /** Every job that waits with the same request, this one first. An answer with `all` is for all of them. */
  jobs: z.array(z.object({ id: z.string(), title: z.string(), questionId: z.string() })),
});

export const InboxItem = z.discriminatedUnion('kind', [
  Asking.extend({ kind: z.literal('permission') }),
  Asking.extend({ kind: z.literal('question') }),
  Item.extend({
    kind: z.literal('approval'),
    /** The run's breakpoints that wait. */
    steps: z.array(z.object({ effectId: z.string(), key: z.string(), question: z.string() })),
  }),
  Item.extend({
    kind: z.literal('failure'),
    /** Null for a run, and for a job that is done in name only, since its agent ended on a question. */
    errorKind: z.enum(ERROR_KINDS).nullable(),
    /** Whether it has a session to go on in. */
    resumable: z.boolean(),
    /** The commands that its agent was denied. */
    denied: z.array(z.string()),
    isRun: z.boolean().optional(),
  }),
  /** The plane cannot work with a repository, as when its token has expired. */
  Item.extend({ kind: z.literal('forge') }),
  Item.extend({ kind: z.literal('change'), change: Change }),
]);
export type InboxItem = z.infer<typeof InboxItem>;

export const Inbox = z.object({
  /** By kind, then oldest first. */
  items: z.array(InboxItem),
  /** More wait than are shown. */
  truncated: z.boolean(),
});
export type Inbox = z.infer<typeof Inbox>;

/** Takes failures out of the inbox. Whatever else is there leaves it by being acted on. */
export const DismissRequest = fields({
  ids: z.array(z.string().max(200)).min(1).max(INBOX_LIMIT).optional(),
  all: z.boolean().optional(),
}).refine(({ ids, all }) => Boolean(ids) !== Boolean(all), 'needs either ids, or all set to true.');
export type DismissRequest = z.output<typeof DismissRequest>;

export const Dismissal = z.object({ dismissed: z.int() });
export type Dismissal = z.infer<typeof Dismissal>;
