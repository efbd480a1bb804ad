// A loop in an interactive Claude Code session. The plugin's hooks keep it in the plane, by the session's id.
import { z } from 'zod';
import { fields, Prose, wholeNumber } from './fields.ts';
import { SessionId } from './job-request.ts';
import type { StopReason } from './loop.ts';

/** The task is said again each iteration, and Claude Code takes 10,000 characters from a hook. */
const TASK_CHARS = 8000;

const LOOP_ENDINGS = ['promise', 'max_iterations', 'runaway', 'cancelled'] as const satisfies (
  | StopReason
  | 'cancelled'
)[];

/** It differs from the last one if a file in the session's folder has changed. */
const Fingerprint = z.string().max(200);

export const LoopRequest = fields({
  sessionId: SessionId,
  task: Prose.max(TASK_CHARS),
  maxIterations: wholeNumber(1, 1000).optional(),
  fingerprint: Fingerprint,
});
export type LoopRequest = z.output<typeof LoopRequest>;

export const RoundReport = fields({
  /** The iteration, counted from 1. One that is sent twice counts once. */
  round: wholeNumber(1, 1000),
  promised: z.boolean(),
  fingerprint: Fingerprint,
});
export type RoundReport = z.output<typeof RoundReport>;

export const SessionLoop = z.object({
  sessionId: z.string(),
  task: z.string(),
  /** What the agent's promise must hold. */
  secret: z.string(),
  /** Iterations that have ended. */
  iterations: z.int(),
  maxIterations: z.int(),
  /** Null while it goes on. */
  stopReason: z.enum(LOOP_ENDINGS).nullable(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
});
export type SessionLoop = z.infer<typeof SessionLoop>;
