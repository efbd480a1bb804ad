// How a job's open question is put to a person. It needs no Zod, so the dashboard can use it too.
import type { Question } from './talk.ts';
import { shortId } from './text.ts';

export const answerCommand = (jobId: string, { kind }: Pick<Question, 'kind'>): string =>
  `bifrost answer ${shortId(jobId)} ${kind === 'permission' ? '--allow (or --deny "REASON")' : '"ANSWER"'}`;

export function questionText({ kind, tool, text, options }: Question): string {
  if (kind === 'permission') return `It asks for permission${tool ? ` to use ${tool}` : ''}:\n${text}`;
  return [`It asks: ${text}`, ...options.map((option) => `- ${option}`)].join('\n');
}
