// Talking to a job: the messages that people send it, and the questions that it asks them.
import { z } from 'zod';
import { fields, oneOf, Prose } from './fields.ts';

export const TALK_LIMITS = {
  messageChars: 16_000,
  /** Of one job. */
  messages: 100,
  /** All of one job's messages together, measured as JSON. They count towards its payload's limit too. */
  messageBytes: 200_000,
  /** A longer request is denied, since nobody could be shown all that it would do. */
  questionChars: 20_000,
  options: 10,
  answerChars: 4000,
  /** Of `payload.allow` and of `denied`, and of each entry. */
  commands: 50,
  commandChars: 2000,
} as const;

export const Message = z.object({
  /** Counts from 1 within the job. */
  seq: z.int(),
  text: z.string(),
  by: z.string(),
  sentAt: z.iso.datetime(),
  /** Null until the agent's session has it. */
  deliveredAt: z.iso.datetime().nullable(),
});
export type Message = z.infer<typeof Message>;

export const MessageList = z.object({ messages: z.array(Message) });
export type MessageList = z.infer<typeof MessageList>;

export const MessageRequest = fields({ text: Prose.max(TALK_LIMITS.messageChars) });
export type MessageRequest = z.output<typeof MessageRequest>;

const Command = Prose.trim().max(TALK_LIMITS.commandChars);

/** Commands that a job may run under `edit`, each as an entry of `BIFROST_ALLOW` is written. */
export const AllowedCommands = z.preprocess(
  (given: string[]) => (typeof given === 'string' ? [given] : given),
  z.array(Command).max(TALK_LIMITS.commands),
);

export const AskedQuestion = z.object({
  id: z.string().max(100),
  kind: z.enum(['permission', 'question']),
  /** For a permission, exactly what would run. */
  text: z.string().max(TALK_LIMITS.questionChars),
  /** Answers that the agent suggests. A permission has none. */
  options: z.array(z.string().max(1000)).max(TALK_LIMITS.options),
  /** For a permission: the tool, and what is equal for the same request from any job. */
  tool: z.string().max(200).optional(),
  key: z.string().max(100).optional(),
});
export type AskedQuestion = z.infer<typeof AskedQuestion>;

export const Question = AskedQuestion.extend({ askedAt: z.iso.datetime() });
export type Question = z.infer<typeof Question>;

export const AnswerRequest = fields({
  questionId: Prose.max(100),
  /** A permission needs it. For a question, false declines to answer. */
  allow: z.boolean().optional(),
  text: z.string().max(TALK_LIMITS.answerChars).optional(),
  /** `job` allows the same request for the rest of the job. By default `once`. */
  scope: oneOf(['once', 'job']).optional(),
  /** Gives the same answer to every job that waits with the same request. */
  all: z.boolean().optional(),
});
export type AnswerRequest = z.output<typeof AnswerRequest>;

export interface Answer {
  question: AskedQuestion;
  allow: boolean;
  /** Whether the same request is allowed for the rest of the job. */
  scope: 'once' | 'job';
  /** The answer to a question, or the reason for a denial. */
  text: string;
  by: string;
}

/** What a job's runner has yet to pass on to its agent. */
export interface Talk {
  /** Oldest first. An assignment also has those that were delivered, for a session that must be begun anew. */
  messages: Message[];
  answer?: Answer;
}
