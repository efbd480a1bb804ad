import type { Assignment } from '../../protocol/exchange.ts';
import type { Output } from '../../protocol/output.ts';
import type { TurnRequest } from '../agents/turn.ts';
import type { Takeover } from '../attach/takeover.ts';
import type { Artifacts } from '../files/artifacts.ts';
import type { Owner } from '../owner/owner.ts';
import type { Facts } from '../spool/lease-files.ts';
import type { Mailbox } from '../talk/mailbox.ts';
import type { Progress } from './progress.ts';

/** Where an attempt's news goes. */
export interface Updater {
  output(output: Output): void;
  record(facts: Facts, withinMs?: number): void;
}

export type TurnSettings = Omit<TurnRequest, 'prompt' | 'resumeSessionId'>;

/** What all the steps of one attempt have in common. */
export interface Attempt {
  assignment: Assignment;
  owner: Owner;
  updater: Updater;
  mailbox: Mailbox;
  /** A shell job has none. */
  takeover?: Takeover;
  progress: Progress;
  artifacts: Artifacts;
  warnings: string[];
}
