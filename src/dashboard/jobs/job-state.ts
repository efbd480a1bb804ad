import type { Job } from '../../protocol/job.ts';
import type { State } from '../ui/badge.tsx';

/** A job whose runner is offline may not be running at all, so it is not shown as if it were. */
export const stateOf = ({ status, stale }: Job): State => (stale && status === 'running' ? 'stale' : status);

export const agentOf = ({ backend, model }: Pick<Job, 'backend' | 'model'>): string =>
  model ? (model.startsWith(backend) ? model : `${backend} ${model}`) : backend;
