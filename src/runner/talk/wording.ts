// What an agent reads of people, and what the log says of their answers.
import type { Answer, AskedQuestion, Message } from '../../protocol/talk.ts';
import { fenced, paragraphs } from '../attempt/prompt.ts';

/** Finds the message in a CLI's record of its session. It has nothing that JSON would escape. */
export const messageMark = ({ seq, sentAt }: Message): string => `[Message ${seq}, sent ${sentAt}]`;

/** The mark comes first, so that no message is taken for a command of the CLI's. */
export const messagePrompt = (message: Message): string =>
  `${messageMark(message)} ${message.by}, who follows this job, writes:\n${message.text}`;

export const GO_ON_PROMPT = 'Then go on with whatever remains of the task. Do not repeat work that is done.';

/** The reply to a request that the agent is waiting on. */
export function reply({ question, allow, text, by }: Answer): string {
  if (question.kind === 'question' && allow) return text;
  const verdict =
    question.kind === 'question'
      ? `${by} declines to answer. Decide for yourself, and say what you decided.`
      : `${by} has ${allow ? 'allowed' : 'denied'} this.`;
  return text ? `${verdict} They say:\n${text}` : verdict;
}

/** For an agent that is no longer waiting. A CLI that is stopped in a request tells its model that it was rejected. */
export function answerPrompt(answer: Answer): string {
  const { question, allow, by } = answer;
  if (question.kind === 'question')
    return paragraphs('You asked:', fenced(question.text), allow ? `${by} answers:\n${reply(answer)}` : reply(answer));
  return paragraphs(
    `You were paused until a person had decided on this call of ${question.tool}, so it has not run:`,
    fenced(question.text),
    reply(answer),
    allow ? 'Make exactly the same call again now.' : 'Do not try it again, in this or any other way.',
  );
}

export const questionNote = ({ kind, tool, text }: AskedQuestion): string =>
  kind === 'question' ? `The agent asks: ${text}` : `The agent asks to use ${tool}: ${text}`;

export function answerNote({ question, allow, scope, text, by }: Answer): string {
  const permission = allow ? `Allowed ${scope === 'job' ? 'for the job' : 'once'}` : 'Denied';
  const verdict = question.kind === 'permission' ? permission : allow ? 'Answered' : 'Declined';
  return `${verdict} by ${by}${text ? `: ${text}` : '.'}`;
}
