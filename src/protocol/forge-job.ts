import type { Forge } from './forge.ts';
import type { JobRequest } from './job-request.ts';
import { worktreeOptions } from './work.ts';

/** What a job from one of a forge's issues asks of a runner. */
export function issueJobOf({
  job: { type = 'session', payload = {}, ...job },
  cloneUrl,
}: Pick<Forge, 'job' | 'cloneUrl'>): JobRequest {
  const isLocal = Boolean(payload.cwd || payload.project);
  const worktree = { pr: true, ...(isLocal && { fetch: true }), ...worktreeOptions(payload.worktree) };
  return { ...job, type, payload: { sandbox: true, ...(!isLocal && { repo: cloneUrl }), ...payload, worktree } };
}
