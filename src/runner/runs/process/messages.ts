// What a runner and a run's process say to each other.
import { z } from 'zod';
import type { Job } from '../../../protocol/job.ts';
import { ProcessMessage } from '../../../protocol/runs/exchange.ts';
import type { EventData } from '../../../protocol/runs/journal.ts';

export type StepResult = EventData['EFFECT_RESOLVED'] & { seq: number; at: string; job?: Job };

/** A step that its process gave no key. */
export interface KeylessStep {
  key: string;
  fingerprint: string;
}

export interface RecordedStep extends KeylessStep {
  /** The event that first asked for it. */
  seq: number;
  /** It has failed, and `run:iterate` wants it done again. */
  isReopened?: boolean;
  /** It was asked for after a failure that `run:iterate` has taken back, so the process may never come to it again. */
  followedFailure?: boolean;
}

export interface Source {
  entry: string;
  exportName: string | null;
  /** Where its bundle is written. */
  bundleFile: string;
}

export interface Start {
  runId: string;
  folder: string;
  inputs: unknown;
  runsDir?: string;
  nonInteractive?: boolean;
  /** Its tasks are, though the process itself is not. */
  isSandboxed: boolean;
  /** When its process was first loaded. */
  startedAt: string;
  /** In the order in which they were first asked for. */
  keyless: RecordedStep[];
}

export type ToProcess =
  ({ type: 'load' } & Source) | ({ type: 'start' } & Start) | { type: 'result'; result: StepResult };

export const FromProcess = z.discriminatedUnion('type', [
  ...ProcessMessage.options,
  /** It only waits for steps. */
  z.object({ type: z.literal('idle'), messagesReceived: z.int() }),
]);
export type FromProcess = z.infer<typeof FromProcess>;
