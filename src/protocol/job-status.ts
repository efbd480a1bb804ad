export const JOB_STATUSES = ['scheduled', 'pending', 'running', 'rate_limited', 'done', 'failed', 'cancelled'] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

/** The state machine. The coordinator, the tests and the diagram in the docs all answer to this table. */
export const TRANSITIONS: Record<JobStatus, readonly JobStatus[]> = {
  scheduled: ['pending', 'failed', 'cancelled'],
  pending: ['running', 'failed', 'cancelled', 'scheduled'],
  running: ['done', 'failed', 'cancelled', 'rate_limited', 'pending', 'scheduled'],
  rate_limited: ['pending', 'failed', 'cancelled'],
  done: [],
  failed: [],
  cancelled: [],
};

export const canBecome = (from: JobStatus, to: JobStatus): boolean => TRANSITIONS[from].includes(to);

/** Only an edit of its start time takes a pending job back to scheduled. */
export const canBePatched = (from: JobStatus, to: JobStatus): boolean =>
  canBecome(from, to) && !(from === 'pending' && to === 'scheduled');

export const isFinal = (status: JobStatus): boolean => TRANSITIONS[status].length === 0;

/** A job that has started may wait again, but its agent has had its prompt. */
export const isEditable = ({ status, startedAt }: { status: JobStatus; startedAt: unknown }): boolean =>
  startedAt === null && (status === 'pending' || status === 'scheduled');

export const ERROR_KINDS = [
  'rate_limit',
  'overloaded',
  'auth',
  'billing',
  'model',
  'context',
  'spawn',
  'timeout',
  'inactivity',
  'permission',
  'setup',
  'verify',
  'iterations',
  'budget',
  'runner_lost',
  'dependency',
  'operator',
  'agent',
] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

type Failed = { backend: string; errorKind: ErrorKind | null };

/** In words. A script's own failure has the kind `agent`, though no agent took part. */
export const failureKind = ({ backend, errorKind }: Failed) =>
  backend === 'shell' && errorKind === 'agent' ? 'script' : errorKind;

export const failedText = (job: Failed): string => `failed (${failureKind(job)})`;
