import type { Payload } from './job-request.ts';
import { JOB_TYPE_NAMES, type JobType } from './job-types.ts';

const PAYLOAD_FEATURES = ['worktree', 'verify', 'attachments', 'artifacts', 'budget', 'ask', 'sandbox'] as const;

/** What this release's runner supports. An older runner declares less, and gets no job that needs more. */
export const CAPABILITIES: readonly string[] = [
  ...JOB_TYPE_NAMES,
  ...PAYLOAD_FEATURES,
  'runs',
  'run-options',
  'landing',
  'look',
  'messages',
  'allow',
  'forges',
];

const usesRemote = ({ repo, worktree }: Payload) =>
  repo || (typeof worktree === 'object' && (worktree.pr || worktree.fetch));

export const capabilitiesFor = (type: JobType, payload: Payload): string[] => [
  type,
  ...(usesRemote(payload) ? ['forges'] : []),
  ...PAYLOAD_FEATURES.filter((feature) => payload[feature]),
  ...(payload.allow?.length ? ['allow'] : []),
];

/** Whether the job has shell lines of its own beside its task, which a runner's owner must allow. */
export const runsCommands = ({ verify, worktree, allow }: Payload): boolean =>
  verify !== undefined || Boolean(allow?.length) || (typeof worktree === 'object' && worktree.setup !== undefined);
