// Claude's requests to use a tool, as they are put to a person.
import { z } from 'zod';
import { listOf, words } from '../event-fields.ts';
import type { PermissionRequest, Request } from '../talk.ts';
import { subjectOf, type ToolCall } from '../tool-use.ts';

export const QUESTION_TOOL = 'AskUserQuestion';

const EFFECTS: [RegExp, ToolCall['effect']][] = [
  [/^(Write|(Multi|Notebook)?Edit)$/, 'edit'],
  [/^(Bash|PowerShell|Monitor)$/, 'command'],
  [/^(Read|Glob|Grep|WebFetch|WebSearch)$/, 'read'],
];
/** They change nothing of what a command does, and the model words them anew each time. */
const COMMAND_TRIMMINGS = ['description', 'timeout', 'run_in_background'];

export function permissionRequest(name: string, input: Record<string, unknown>): PermissionRequest {
  const effect = EFFECTS.find(([form]) => form.test(name))?.[1] ?? 'other';
  if (effect === 'other')
    return { kind: 'permission', call: { name, effect, subject: JSON.stringify(input) }, paths: [] };
  const paths = [input.file_path, input.notebook_path, input.path].filter((path) => typeof path === 'string');
  const main = ['command', 'file_path', 'notebook_path', 'path', 'url'].find((field) => field in input);
  const subject = main ? String(input[main]) : subjectOf(input);
  const detail = Object.entries(input)
    .filter(([field]) => field !== main && !(effect === 'command' && COMMAND_TRIMMINGS.includes(field)))
    .map(([field, value]) => `${field}:${typeof value === 'string' ? `\n${value}` : ` ${JSON.stringify(value)}`}`)
    .join('\n\n');
  return { kind: 'permission', call: { name, effect, subject }, paths, detail };
}

const Questions = listOf(
  z.object({
    question: words,
    multiSelect: z.boolean().catch(false),
    options: listOf(z.object({ label: words, description: words })),
  }),
);

/** One call may hold several. Each is answered under its own words, `question`. */
export const questionsIn = (input: Record<string, unknown>): { question: string; request: Request }[] =>
  Questions.parse(input.questions).map(({ question, multiSelect, options }) => {
    const described = options.flatMap(({ label, description }) => (description ? `\n- ${label}: ${description}` : []));
    const text = `${question}${multiSelect ? ' (You may name several.)' : ''}${described.join('')}`;
    return { question, request: { kind: 'question', text, options: options.map(({ label }) => label) } };
  });
