import type { Job } from '../../protocol/job.ts';
import type { State } from '../ui/badge.tsx';

/** A job whose runner is offline may not be running at all, so it is not shown as if it were. */
export function stateOf({ status, stale, question, attachedBy }: Job): State {
  if (stale && status === 'running') return 'stale';
  if (attachedBy) return 'attached';
  return question ? 'needs_you' : status;
}

export const agentOf = ({ backend, model }: Pick<Job, 'backend' | 'model'>): string =>
  model ? (model.startsWith(backend) ? model : `${backend} ${model}`) : backend;
