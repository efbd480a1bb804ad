// What `runTurn` and a backend, be it an agent CLI or the shell, ask of each other.
import type { Readable } from 'node:stream';
import type { Usage } from '../../protocol/job.ts';
import type { Exit } from '../process/child.ts';
import type { RunningClock } from '../process/running-clock.ts';
import type { Scratch } from './scratch.ts';
import type { Secrets } from './secrets.ts';
import type { Transcript } from './transcript.ts';
import type { TurnEnd, TurnListener, TurnRequest } from './turn.ts';

export interface TurnContext {
  request: TurnRequest;
  listener: TurnListener;
  transcript: Transcript;
  secrets: Secrets;
  clock: RunningClock;
  scratch: Scratch;
  /** In a sandbox: the CLI's home folder, which has copies of the owner's settings. */
  readonly ownHome?: string;
  /** A limit or the caller's signal is ending the turn. */
  readonly isCutShort: boolean;
  warn(warning: string): void;
  /** Restarts the inactivity limit. */
  markActive(): void;
  /** Ends the process tree now. */
  stop(): void;
  /** The same, with `end` as the reason. */
  cutShort(end: TurnEnd): void;
}

export interface Command {
  file: string;
  args: string[];
  stdin: string | Readable;
  isScript?: boolean;
  variables?: Record<string, string>;
  /** It gets SIGINT a moment before it is ended, which makes it tell what it has used. */
  interruptFirst?: boolean;
}

/** One launch of a backend: its command, and how to read what it prints. */
export interface Launch {
  command: Command;
  stdout(text: string): void;
  stderr(text: string): void;
  /** Called several times a second. */
  tick?(): void;
  /** These two are a `Reader`'s. */
  cancel?(): Promise<unknown> | undefined;
  drain?(): Promise<void>;
  /** `imposed` is why the turn was cut short, if it was. */
  conclude(exit: Exit, imposed?: TurnEnd): TurnEnd & { usage?: Usage };
}
