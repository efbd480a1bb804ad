import type { z } from 'zod';
import { fields } from '../fields.ts';
import { JobRequest, Payload } from '../job-request.ts';

const { backend, model, effort, permissions, ask, allow, fallback, budget, timeoutSeconds, sandbox, worktree } =
  Payload.out.shape;

const FOR_AGENTS = { backend, model, effort, permissions, ask, allow, fallback, budget, timeoutSeconds };

/** What a run's tasks have where they do not say. Shell tasks take only `sandbox` and `worktree`, which all tasks share. */
export const TaskDefaults = fields({ ...FOR_AGENTS, sandbox, worktree }).superRefine((defaults, context) => {
  const refuse = (path: PropertyKey[], message: string) => context.addIssue({ code: 'custom', path, message });
  if (defaults.backend === 'shell') return refuse(['backend'], 'is for agent tasks, so it cannot be "shell".');
  if (typeof defaults.worktree === 'object' && (defaults.worktree.land || defaults.worktree.pr)) {
    refuse(
      ['worktree'],
      'cannot have land or pr, which would act after the first task. Do that once the run has ended.',
    );
  }
  const job = JobRequest.safeParse({ type: 'session', payload: { prompt: 'A task', ...defaults } });
  for (const { path, message } of job.error?.issues ?? []) refuse(path.slice(1), message);
});
export type TaskDefaults = z.output<typeof TaskDefaults>;
