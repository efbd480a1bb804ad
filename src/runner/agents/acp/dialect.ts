// The protocol leaves much open. A dialect holds what is known of one agent beyond it.
import type { AgentTurn } from '../agent-turn.ts';
import type { PermissionRequest } from '../talk.ts';
import type { CallFacts } from './calls.ts';

export interface Dialect {
  /** Its CLI was given the model, the effort and the level at launch, so the protocol need not see to them. */
  isSetUpByFlags?: boolean;
  /** A new session that its CLI has made at launch, which is loaded in place of `session/new`. */
  launchedSession?: string;
  /** It may ask for a permission a moment before it tells what the call is. */
  asksEarly?: boolean;
  /** It tells an editor of each edit that it has made itself, and complains if that is refused. */
  reportsWrites?: boolean;
  /** It stops with `max_tokens` when its context is full, and not when one reply is too long. */
  stopsAtFullContext?: boolean;
  /** Its `usage_update` gives the tokens of each reply. */
  countsReplies?: boolean;
  /** A prompt's `usage` leaves out the replies that called tools. */
  countsLastReplyOnly?: boolean;
  /** How a tool's result says that a rule of the CLI's own has refused the call. */
  refusedByRule?: RegExp;
  refine?(request: PermissionRequest, facts: CallFacts): PermissionRequest;
  /** True if the thought was a notice of the CLI's, and so no sign that the model is answering. */
  isNotice?(thought: string, turn: AgentTurn): boolean;
  stderrLine?(line: string, turn: AgentTurn): void;
}
