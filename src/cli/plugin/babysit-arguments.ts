// What follows /bifrost:babysit. It is prose and not a command line, so the flag counts only at its start or its end.
import { check, wholeNumber } from '../../protocol/fields.ts';

const USAGE = 'Type: /bifrost:babysit [--max-iterations N] TASK';
/** An editor may have made a dash of the two hyphens. */
const FLAG = /^(?:--|[–—])max[-_]?iterations(?:=(.*))?$/i;

/** Takes the flag and its value off one end of `parts`, which are words and the spaces between them. */
function takeFlag(parts: string[]): string | undefined {
  for (const at of [0, parts.length - 3, parts.length - 1]) {
    const [flag, joined] = FLAG.exec(parts[at] ?? '') ?? [];
    const isInTheMiddle = at > 0 && at < parts.length - 1 && joined !== undefined;
    if (!flag || isInTheMiddle) continue;
    const taken = parts.splice(at, joined === undefined ? 3 : 1);
    return joined ?? taken[2] ?? '';
  }
  return undefined;
}

export function babysitArguments(typed: string): { task: string; maxIterations?: number } {
  const parts = typed.trim().split(/(\s+)/);
  const most = takeFlag(parts);
  const checked = check(wholeNumber(1, 1000).optional(), most, '--max-iterations');
  if (checked.errors) throw new Error(`${checked.errors[0]?.message} ${USAGE}`);
  const task = parts.join('').trim();
  if (!task) throw new Error(`The task is missing. ${USAGE}`);
  if (/^--\w/.test(task)) throw new Error(`There is no flag ${task.split(/\s/, 1)[0]}. ${USAGE}`);
  return { task, maxIterations: checked.value };
}
