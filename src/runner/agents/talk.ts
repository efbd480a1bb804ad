// What passes between a running turn and people, in terms that all the CLIs share.
import type { ToolCall } from './tool-use.ts';

export interface TurnMessage {
  seq: number;
  /** As the agent is to read it. */
  text: string;
}

export interface PermissionRequest {
  kind: 'permission';
  /** For a command, `subject` is its whole line. */
  call: ToolCall;
  /** Every file that it would read or write, and the folder that a command would run in: absolute, or from the job's. */
  paths: string[];
  /** All else that a person must see to know what it would do, such as a file's content or a diff. Never cut. */
  detail?: string;
}

export type Request = PermissionRequest | { kind: 'question'; text: string; options: string[] };

export interface Decision {
  /** For a question, whether it was answered. */
  allow: boolean;
  /** For the agent: the answer, or why it is denied. */
  text: string;
  /** It was denied with nobody asked. */
  isUnasked?: true;
  /** Nor could any setting or person have allowed it, as `text` says. */
  isForbidden?: true;
}

export const NOBODY_TO_ASK: Decision = { allow: false, text: 'Nobody can be asked in this job.', isUnasked: true };

/** A reader reaches this through its `AgentTurn`. */
export interface TurnTalk {
  /** The messages that have come since the prompt was made, each once. */
  take(): TurnMessage[];
  heard(seq: number): void;
  /** For a job with `ask`, and for one whose `allow` may grant a request. */
  ask?(request: Request, withdrawn?: AbortSignal): Promise<Decision>;
  /** Whether a permission could be granted at all. If not, the CLI should deny as it does without `ask`. */
  mayPermit: boolean;
  /** Whether a person can be asked. If not, the agent should have no tool for questions. */
  mayQuestion: boolean;
  /** The installed CLI lacks its two-way mode. */
  outdated(): void;
}
