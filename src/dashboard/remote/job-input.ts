import type { JobInput } from '../../protocol/job-request.ts';
import type { Values } from '../ui/form.tsx';

const ifGiven = <Result>(value: string | undefined, convert: (value: string) => Result) =>
  value === undefined ? undefined : convert(value.trim());

const list = (text: string) => text.split(',').flatMap((entry) => entry.trim() || []);

/** What is no number goes on as it was typed, for the plane to name. */
const minutesAsSeconds = (text: string) => (Number(text) > 0 ? Math.round(Number(text) * 60) : text);

/** The request that the fields of `JobFields` describe. `prefix` is the job's path within a larger request. */
export function jobInput(values: Values, prefix = ''): JobInput {
  const of = (name: string) => values[prefix + name];
  const asTyped = (path: string, names: string[]) => Object.fromEntries(names.map((name) => [name, of(path + name)]));
  return {
    ...asTyped('', ['type', 'title', 'priority', 'runner']),
    scheduledAt: ifGiven(of('scheduledAt'), (local) => new Date(local).toJSON() ?? local),
    labels: ifGiven(of('labels'), list),
    after: ifGiven(of('after'), list),
    portable: ifGiven(of('portable'), Boolean),
    payload: {
      ...asTyped('payload.', ['prompt', 'topic', 'command', 'mode', 'depth', 'maxIterations', 'verify']),
      ...asTyped('payload.', ['backend', 'model', 'effort', 'permissions', 'project']),
      cwd: ifGiven(of('payload.cwd'), String),
      timeoutSeconds: ifGiven(of('payload.timeoutSeconds'), minutesAsSeconds),
      budget: ifGiven(of('payload.budget.costUsd'), (costUsd) => ({ costUsd })),
      worktree: ifGiven(of('payload.worktree'), Boolean),
    },
  } as unknown as JobInput;
}
