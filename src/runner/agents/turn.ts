// A turn is one prompt to an agent and its answer. These types are all that the rest of the runner knows of the CLIs.
import type { Backend, Effort, Permissions } from '../../protocol/backends.ts';
import type { Budget } from '../../protocol/budget.ts';
import type { Input, JobUpdate } from '../../protocol/exchange.ts';
import type { Usage } from '../../protocol/job.ts';
import type { ErrorKind } from '../../protocol/job-status.ts';
import type { Output } from '../../protocol/output.ts';
import type { AddedAgent } from '../owner/added-agents.ts';
import type { SandboxPlan } from '../sandbox/plan.ts';
import type { Servers } from './adapter.ts';
import type { TurnTalk } from './talk.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export type Quota = NonNullable<JobUpdate['quota']>;

export interface Agent {
  backend: Backend;
  /** For a backend that is not built in. */
  added?: AddedAgent;
}

export interface TurnRequest extends Agent {
  /** For the shell backend, the script. */
  prompt: string;
  /** A real path that is known to be inside a root. */
  folder: string;
  model?: string;
  effort?: Effort;
  permissions: Permissions;
  /** The most that the runner's owner allows. */
  mostPermissions: Permissions;
  /** Commands that the owner allows under `edit`, such as `npm test`. */
  allowedCommands: readonly string[];
  /** Files and folders that the agent must not change, where its CLI can be told so. */
  protectedPaths: readonly string[];
  /** Files and folders that the agent must not read, where its CLI can be told so. */
  tokenPaths: readonly string[];
  /** The job's product is its answer, as for research. A denied tool then fails it only if there is no answer. */
  answerOnly?: boolean;
  resumeSessionId?: string;
  /** Without it, a CLI that has a one-way mode is launched in that. */
  talk?: TurnTalk;
  /** Set for a job that is confined. */
  sandbox?: SandboxPlan;
  /** The runner's own variables, with `.env` merged in. The CLI's path and its environment are derived from them. */
  environment: Environment;
  /** Set for the child as they are, such as `BIFROST_JOB_ID`. */
  extraVariables?: Record<string, string>;
  /** What earlier jobs hand on. A script gets it in files. */
  inputs?: Input[];
  /** It holds the job's attachments, and can be read at every level. */
  attachmentsFolder?: string;
  /** The project's MCP servers that the owner trusts, as they were then. */
  servers?: Servers;
  /** The runner's own folder, for what must outlive it: live process groups, sessions' running totals. */
  stateFolder: string;
  /** Running time, without the machine's sleep. */
  timeoutMs: number;
  /** How much of that earlier turns have used. */
  usedMs?: number;
  inactivityMs?: number;
  /** What this turn may spend. It holds as far as the CLI tells its usage, or takes a cap. */
  budget?: Budget;
  /**
   * For a portable job: a file that `renewDeadline` keeps up to date. The process tree is gone by the time that it
   * holds, even if this process is paused or killed.
   */
  deadlineFile?: string;
  /** The plane's clock in epoch milliseconds, for reading a reset time. */
  now: () => number;
  /** Is told the command line, masked, as it starts. */
  onStart?(commandLine: string): void;
  /** Ends the whole process tree, and the turn as `stopped`. */
  signal: AbortSignal;
}

export interface TurnListener {
  /** Secrets are masked, and no text is longer than `LIMITS.chunkChars`. */
  output(output: Output): void;
  /** The id to resume later. Never that of a failed resume. */
  session?(sessionId: string): void;
  /** The model has answered for the first time in this turn. */
  answered?(): void;
  /** What the turn has used so far, where the CLI tells as it goes. */
  usage?(soFar: Usage): void;
  /** The agent was denied this command, with nobody asked. */
  denied?(command: string): void;
  /** The turn may have changed something, or one before it that was cut short. */
  changed?(): void;
  quota?(quota: Quota): void;
}

export interface Failed {
  result: 'failed';
  errorKind: ErrorKind;
  /** What happened, and the fix. */
  error: string;
  resetAt?: number;
  modelOnly?: boolean;
  /** How the same prompt might get through. */
  mayPass?: 'on_retry' | 'in_new_session';
}

export type TurnEnd =
  | { result: 'done' }
  | Failed
  /** The CLI does not know `resumeSessionId`, and did no work. */
  | { result: 'unknown_session' }
  /** By the signal, or by the deadline file. */
  | { result: 'stopped' };

export type TurnResult = TurnEnd & {
  /** The agent's last message, or the end of a script's stdout: at most `LIMITS.outputChars`. */
  lastMessage: string;
  exitCode?: number;
  /** Of this turn alone. */
  usage?: Usage;
  warnings: string[];
  /** Running time, without the machine's sleep. */
  elapsedMs: number;
};
