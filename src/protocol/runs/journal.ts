// A run's journal: all that has happened to it. Its state, and each replay of its process, follow from this alone.
import { z } from 'zod';
import { byWhom } from '../people.ts';
import { cutEnd, shortId } from '../text.ts';
import type { HookOutcome } from './hooks.ts';
import type { TaskDefaults } from './task-defaults.ts';

export const STEP_KINDS = ['task', 'breakpoint', 'sleep', 'hook', 'now'] as const;
export type StepKind = (typeof STEP_KINDS)[number];

export const STEP_STATUSES = ['pending', 'completed', 'failed', 'cancelled'] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

interface StepName {
  effectId: string;
  key: string;
  kind: StepKind;
}

/** The `data` of each type of event. A task's request and output are on its job, and not here. */
export interface EventData {
  RUN_CREATED: {
    processId: string;
    entry: string;
    exportName?: string;
    folder: string;
    runner?: string;
    inputs: unknown;
    tasks?: TaskDefaults;
    runsDir?: string;
    nonInteractive?: boolean;
  };
  PROCESS_LOADED: { runner: string; iteration: number; sourceHash: string };
  EFFECT_REQUESTED: StepName & {
    title: string;
    /** The last event whose result the process had been given when it asked. */
    afterSeq: number;
    jobId?: string;
    schema?: unknown;
    /** How many more times the agent is asked if its result misses the schema. */
    retries?: number;
    /** Why it is asked again. */
    reason?: string;
    fingerprint?: string;
    /** A breakpoint whose rejection goes to the process, and does not fail the run. */
    returnsRejection?: boolean;
    wakeAt?: string;
    inputs?: unknown;
  };
  EFFECT_RESOLVED: StepName & {
    status: 'ok' | 'error' | 'cancelled';
    durationMs: number;
    jobId?: string;
    value?: unknown;
    error?: string;
    /** A person gave this result. */
    posted?: true;
  };
  PROCESS_LOG: { key: string; message: string; data?: unknown };
  HOOK_RAN: HookOutcome;
  RUN_PAUSED: { sourceHash: string };
  /** `reopened` are the steps whose results no longer count, so that the process asks for them again. */
  RUN_RESUMED: { reopened: Pick<StepName, 'effectId' | 'key'>[]; iteration?: number };
  RUN_COMPLETED: { output: unknown };
  /** `effectIds` are the steps whose failure it came from. */
  RUN_FAILED: { error: string; effectIds: string[] };
  RUN_CANCELLED: Record<string, never>;
}
export type RunEventType = keyof EventData;

/** An event before it has its place in a journal. */
export type Happening = { [Type in RunEventType]: { type: Type; data: EventData[Type] } }[RunEventType];

export type RunEvent = Happening & {
  /** Counts from 1 within the run, with no gaps. */
  seq: number;
  at: string;
  effectId?: string;
  /** The name of the token of the person who caused it, if one did. It is in `data` too, where the hash covers it. */
  by?: string;
  /** The hash of the event before it. Empty for the first. */
  previousHash: string;
  /** SHA-256 of the canonical JSON of `{runId, seq, type, at, data, previousHash}`. */
  hash: string;
};

const AnyEvent = z.object({
  seq: z.int(),
  type: z.string(),
  at: z.iso.datetime(),
  effectId: z.string().optional(),
  by: z.string().optional(),
  data: z.record(z.string(), z.unknown()),
  previousHash: z.string(),
  hash: z.string(),
});

export const JournalPage = z.object({
  events: z.array(AnyEvent as z.ZodType as z.ZodType<RunEvent>),
  nextCursor: z.string().nullable(),
});
export type JournalPage = z.infer<typeof JournalPage>;

function fullAccount({ type, data }: Happening): string {
  switch (type) {
    case 'RUN_CREATED':
      return `${data.processId}, from ${data.entry}`;
    case 'PROCESS_LOADED':
      return `iteration ${data.iteration}, on ${data.runner}`;
    case 'EFFECT_REQUESTED':
      return `${data.kind} ${data.key}: ${data.reason ?? data.title}${data.jobId ? ` (job ${shortId(data.jobId)})` : ''}`;
    case 'EFFECT_RESOLVED':
      return `${data.kind} ${data.key}: ${data.error ?? data.status}`;
    case 'PROCESS_LOG':
      return data.message;
    case 'HOOK_RAN':
      return `${data.hook} ${data.status}: ${data.reason ?? data.path}`;
    case 'RUN_PAUSED':
      return 'its source has changed';
    case 'RUN_RESUMED':
      return data.reopened.length > 0 ? `to do again: ${data.reopened.map(({ key }) => key).join(', ')}` : '';
    case 'RUN_COMPLETED':
      return JSON.stringify(data.output);
    case 'RUN_FAILED':
      return data.error;
    default:
      return '';
  }
}

/** What to show beside an event's type. */
export const eventSummary = (event: Happening & { by?: string }): string =>
  (cutEnd(fullAccount(event), 500) + byWhom(event.by)).trim();
