// What a job may do without asking: by its payload's `allow`, and by answers, which its checkpoint keeps.
import type { Answer } from '../../protocol/talk.ts';
import type { ToolCall } from '../agents/tool-use.ts';
import type { Progress } from '../attempt/progress.ts';

/** Of each scope, so that a checkpoint stays within its limit. Whatever is older is asked again. */
const MOST_GRANTS = 400;

/** One program with plain arguments. Only that can stand for all commands that start like it, or go into a CLI's rule. */
export const isSimpleCommand = (command: string): boolean => !/[;&|<>()`$*\\\p{Cc}]/u.test(command);

export const isAllowedBy = (allow: readonly string[], { effect, subject }: ToolCall): boolean =>
  effect === 'command' &&
  allow.some((entry) => subject.trim() === entry || (subject.startsWith(`${entry} `) && isSimpleCommand(subject)));

export function keepGrant(progress: Progress, { question: { key }, scope }: Answer): void {
  const { grants = { once: [], job: [] } } = progress.state;
  if (key) progress.save({ grants: { ...grants, [scope]: [...new Set([...grants[scope], key])].slice(-MOST_GRANTS) } });
}

/** Uses up a grant that was for once. */
export function useGrant(progress: Progress, key = ''): boolean {
  const { grants } = progress.state;
  if (!grants?.once.includes(key)) return grants?.job.includes(key) === true;
  progress.save({ grants: { ...grants, once: grants.once.filter((other) => other !== key) } });
  return true;
}
