// The part of the exchange that is about runs: what a runner's processes ask for, and what their journals answer.
import { z } from 'zod';
import { Instant, isPlainObject, matching, oneOf, Prose, quoted, wholeNumber } from '../fields.ts';
import type { Job } from '../job.ts';
import { LIMITS } from '../limits.ts';
import { GATE_HOOKS, HookOutcome } from './hooks.ts';
import type { RunEvent } from './journal.ts';
import { jsonWithin, RUN_LIMITS, RunValue } from './limits.ts';

const YEAR_MS = 366 * 24 * 3600 * 1000;

const Key = matching(
  new RegExp(`^[^\\p{C}]{1,${RUN_LIMITS.keyChars}}$`, 'u'),
  `is one line of 1 to ${RUN_LIMITS.keyChars} characters`,
);

const step = {
  key: Key,
  /** The last event whose result the process had been given. */
  afterSeq: z.int(),
  /** For a step that its process gave no key: what a replay knows it by. */
  fingerprint: z.string().max(64).optional(),
};

const objectWithin = (maxBytes: number) =>
  jsonWithin(maxBytes).refine(isPlainObject, { error: ({ input }) => `must be an object, not ${quoted(input)}.` });

export const StepRequest = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('task'),
    ...step,
    job: objectWithin(LIMITS.payloadBytes),
    schema: objectWithin(RUN_LIMITS.schemaBytes).optional(),
    retries: wholeNumber(0, 10).optional(),
  }),
  z.object({
    type: z.literal('breakpoint'),
    ...step,
    question: Prose.max(RUN_LIMITS.questionChars),
    context: RunValue.optional(),
    returnsRejection: z.boolean().optional(),
  }),
  z.object({ type: z.literal('sleep'), ...step, ms: z.number().min(0).max(YEAR_MS) }),
  z.object({ type: z.literal('sleepUntil'), ...step, time: Instant }),
  z.object({ type: z.literal('now'), ...step }),
  z.object({
    type: z.literal('hook'),
    ...step,
    name: oneOf(GATE_HOOKS),
    payload: objectWithin(RUN_LIMITS.valueBytes).optional(),
    /** The runner adds these, as it has run the hooks by then. */
    outcomes: z.array(HookOutcome).default([]),
  }),
  z.object({ type: z.literal('log'), ...step, message: z.string().max(LIMITS.errorChars), data: RunValue.optional() }),
]);
export type StepRequest = z.infer<typeof StepRequest>;

const error = z.string().max(LIMITS.errorChars);

export const ProcessMessage = z.discriminatedUnion('type', [
  ...StepRequest.options,
  z.object({ type: z.literal('loaded'), sourceHash: z.string().max(64) }),
  z.object({ type: z.literal('hooked'), outcome: HookOutcome }),
  z.object({ type: z.literal('completed'), output: RunValue }),
  z.object({ type: z.literal('failed'), error, effectIds: z.array(z.string().max(64)).max(RUN_LIMITS.steps) }),
  /** It died with no word of its own, and is worth another start. */
  z.object({ type: z.literal('crashed'), error }),
  /** This runner does not have the entry, but another may. */
  z.object({ type: z.literal('missing'), error }),
]);
export type ProcessMessage = z.infer<typeof ProcessMessage>;

export const RunUpdate = z.object({
  runId: z.string().max(64),
  lease: z.int(),
  /** The last event that the runner has. */
  seen: z.int().nonnegative(),
  hookedSeq: z.int().optional(),
  /** How many messages of this lease came before these. */
  offset: z.int(),
  /** One that this release cannot read is null, so that it fails its run and not the whole exchange. */
  messages: z.array(ProcessMessage.nullable().catch(null)),
  /** The runner has nothing more to do for the run, as of `seen`. */
  release: z.boolean().optional(),
});
export type RunUpdate = z.infer<typeof RunUpdate>;

export const RunStatement = z.object({
  /** Random for each start of the runner. */
  instance: z.string().max(64),
  /** One for each run that it holds. */
  reports: z.array(RunUpdate).max(RUN_LIMITS.processes),
});
export type RunStatement = z.infer<typeof RunStatement>;

/** A task's result comes with its job. */
export type DeliveredEvent = RunEvent & { job?: Job };

/** A run that the runner holds, or should take up. */
export interface RunOrder {
  runId: string;
  lease: number;
  processId: string;
  entry: string;
  exportName: string | null;
  folder: string;
  createdAt: number;
  /** Where the runner keeps the run's folder of files current. */
  runsDir?: string;
  /** False if it has ended or is paused, and only its hooks are left to fire. */
  needsProcess: boolean;
  hookedSeq: number;
  /** How many of this lease's messages the plane has taken. */
  taken: number;
  /** The journal's last event. A runner that has less than this exchanges again. */
  head: number;
  events: DeliveredEvent[];
}
