import type { Wanted } from './fleet-warnings.ts';
import type { Forge } from './forge.ts';

/** What a job from one of a forge's issues asks of a runner. */
export function issueJobOf({ job: { type = 'session', payload = {}, ...job }, cloneUrl }: Forge): Wanted {
  const place = !payload.cwd && !payload.project && { repo: cloneUrl };
  return { ...job, type, payload: { sandbox: true, ...place, ...payload, worktree: payload.worktree ?? true } };
}
