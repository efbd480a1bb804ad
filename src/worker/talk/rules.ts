import type { JobEvent } from '../../protocol/history.ts';
import type { AskedQuestion, Message, Talk } from '../../protocol/talk.ts';
import { counted, shortId } from '../../protocol/text.ts';
import type { JobRow } from '../jobs/schema.ts';

export const unheardOf = ({ messages }: Pick<JobRow, 'messages'>): Message[] =>
  messages?.filter(({ deliveredAt }) => deliveredAt === null) ?? [];

/** What a follow-up or a retry takes over, so that it still reaches an agent. */
export function messagesToHandOn(job: JobRow): Message[] | null {
  const unheard = unheardOf(job);
  return unheard.length > 0 ? unheard.map((message, place) => ({ ...message, seq: place + 1 })) : null;
}

export const talkOf = ({ answer }: JobRow, messages: Message[]): Talk | undefined =>
  answer || messages.length > 0 ? { messages, answer: answer ?? undefined } : undefined;

/** Names the first thing that the agent has yet to be told, if there is one. */
export function untoldOf(job: JobRow): string | undefined {
  if (job.answer) return `the answer to the question ${job.answer.question.id}`;
  const [first] = unheardOf(job);
  return first && `message ${first.seq}`;
}

/** For a job that has ended all the same: it has failed, or a person or a script has ended it. */
export function unheardWarnings(job: JobRow): string[] {
  const { length } = unheardOf(job);
  if (length === 0 || job.completedAt === null) return [];
  return [
    `It ended with ${counted(length, 'message')} undelivered. A follow-up gets ${length === 1 ? 'it' : 'them'}: bifrost resume ${shortId(job.id)}`,
  ];
}

/** Equal for requests that one answer may settle: a person who has read one has read them all. */
export const samenessOf = ({ kind, tool, key, text, options }: AskedQuestion): string =>
  JSON.stringify([kind, tool, key, text, options]);

export const messageEvent = ({ seq, text, by }: Message): [JobEvent['type'], string, JobEvent['data'], string] => [
  'message',
  text,
  { message: seq },
  by,
];
