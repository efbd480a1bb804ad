// How a job's open question is put to a person. It needs no Zod, so the dashboard can use it too.
import type { Question } from './talk.ts';
import { shellWord, shortId } from './text.ts';

/** It names the question, so that it cannot answer a later one which its reader has not seen. */
const answerCommand = (jobId: string, { id, kind }: Pick<Question, 'id' | 'kind'>): string =>
  `bifrost answer ${shortId(jobId)} --question ${shellWord(shortId(id))} ${kind === 'permission' ? '--allow' : '"ANSWER"'}`;

export const answerAdvice = (jobId: string, question: Pick<Question, 'id' | 'kind'>): string =>
  question.kind === 'permission'
    ? `To allow it: ${answerCommand(jobId, question)}\nTo deny it, give --deny "REASON" instead.`
    : `To answer: ${answerCommand(jobId, question)}`;

const HIDDEN = /(?![ \n\t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Characters that show as nothing, pass for a space, or move others, are spelt out: they could hide a part of what would run. */
export const withNothingHidden = (text: string): string =>
  text.replace(HIDDEN, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

export function questionText({ kind, tool, text, options }: Question): string {
  if (kind === 'question') return [`It asks: ${text}`, ...options.map((option) => `- ${option}`)].join('\n');
  return withNothingHidden(`It asks for permission${tool ? ` to use ${tool}` : ''}:\n${text}`);
}
