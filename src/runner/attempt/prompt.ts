import { join } from 'node:path';
import type { Assignment } from '../../protocol/exchange.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import { readOptionalText } from '../files.ts';
import { Refusal } from './refusal.ts';

export const CONTINUE_PROMPT =
  'You were interrupted. Continue the task from where you stopped, and do not repeat work that is done.';

const FOLLOW_UP_PROMPT = 'Carry on with the task from where you stopped.';

export const templatesFolder = (home: string): string => join(home, 'templates');

const paragraphs = (...texts: (string | undefined | false)[]): string => texts.filter(Boolean).join('\n\n');

function template({ type }: Assignment, home: string): string {
  const file = join(templatesFolder(home), `${type}.md`);
  const own = readOptionalText(file)?.replaceAll('\r\n', '\n').trim();
  if (!own) return JOB_TYPES[type].template;
  if (/\{\{ *task *\}\}/i.test(own)) return own;
  throw new Refusal(
    'setup',
    `${file} has no {{task}}, so the job's own text would be lost. Add it, or delete the file.`,
  );
}

/** What the job itself asks for. */
export function taskPrompt(assignment: Assignment, home: string): string {
  const { prompt, topic, command, depth, mode } = assignment.payload;
  if (assignment.backend === 'shell') return command ?? prompt ?? '';
  if (assignment.parent) return prompt ?? FOLLOW_UP_PROMPT;
  const slashCommand = command?.trim().replace(/^\/?/, '/');
  const task = paragraphs(slashCommand, topic, prompt);
  const { guidance = {} } = JOB_TYPES[assignment.type];
  const chosenGuidance = guidance[depth ?? mode ?? ''] ?? Object.values(guidance)[0] ?? '';
  // One pass, so that nothing in the task is taken for a placeholder.
  return template(assignment, home).replace(/\{\{ *(task|guidance) *\}\}/gi, (_, name: string) =>
    name.toLowerCase() === 'task' ? task : chosenGuidance,
  );
}

/** The task for a session that knows nothing of the work so far. It comes first, as a slash command must. */
export function handoverPrompt({ parent, previous }: Assignment, task: string): string {
  const progress = previous?.output.trim();
  if (!parent && !progress) return task;
  return paragraphs(
    task,
    '# Handover note',
    'This work began in another session, which cannot be resumed. Check what is already done before you go on.',
    parent ? paragraphs('## The earlier task', parent.task, '## Its output', parent.output.trim() || 'None.') : false,
    progress && paragraphs('## Progress so far', progress),
  );
}
