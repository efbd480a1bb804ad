// What `runTurn` asks of a backend, and what `agentAdapter` asks of an agent CLI.
import type { AgentBackend } from '../../protocol/backends.ts';
import type { Usage } from '../../protocol/job.ts';
import type { Exit } from '../process/child.ts';
import type { RunningClock } from '../process/running-clock.ts';
import type { AgentTurn } from './agent-turn.ts';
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
  /** A limit or the caller's signal is ending the turn. */
  readonly isCutShort: boolean;
  warn(warning: string): void;
  /** Restarts the inactivity limit. */
  active(): void;
  /** Ends the process tree now. */
  stop(): void;
  /** The same, with `end` as the reason. */
  impose(end: TurnEnd): void;
}

export interface Command {
  file: string;
  args: string[];
  stdin: string;
  isScript?: boolean;
  variables?: Record<string, string>;
  /** It gets SIGINT a moment before it is ended, which makes it tell what it has used. */
  interruptFirst?: boolean;
}

/** An agent CLI's part of its command. `stdin` is the prompt unless it says otherwise. */
export type Invocation = Pick<Command, 'args' | 'variables' | 'interruptFirst'> & { stdin?: string };

/** One start of a backend: how to make it, and how to read it. */
export interface Run {
  command: Command;
  stdout(text: string): void;
  stderr(text: string): void;
  /** Called several times a second. */
  tick?(): void;
  /** `imposed` is why the turn was cut short, if it was. */
  conclude(exit: Exit, imposed?: TurnEnd): TurnEnd & { usage?: Usage };
}

export interface Adapter {
  title: string;
  /** Whether a prompt that got no reply is missing from the session when that is resumed. */
  forgetsUnansweredPrompt: boolean;
  /** Gives the turn's end instead where there is no point in starting. */
  prepare(context: TurnContext): Run | TurnEnd;
}

export interface AgentCli {
  backend: AgentBackend;
  forgetsUnansweredPrompt: boolean;
  /** The figures that the CLI reports for the whole session, and not for the turn. */
  runningTotals: readonly Exclude<keyof Usage, 'unpriced'>[];
  reportsCost: boolean;
  /** How it says that it cannot resume a session. */
  unknownSession: RegExp;
  /** How to log it in, as the start of a sentence. */
  login: string;
  invocation(context: TurnContext): Invocation | TurnEnd;
  reader(turn: AgentTurn, request: TurnRequest): Reader;
}

/** Tells an `AgentTurn` what a CLI's output means. */
interface Reader {
  event(json: unknown): void;
  stderrLine?(line: string): void;
  /** The CLI has exited, and all of its output has been read. */
  end?(): void;
}
