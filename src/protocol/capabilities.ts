import type { Payload } from './job-request.ts';
import { JOB_TYPE_NAMES, type JobType } from './job-types.ts';

const PAYLOAD_FEATURES = ['worktree', 'verify', 'budget', 'sandbox'] as const;

/** What this release's runner supports. An older runner declares less, and gets no job that needs more. */
export const CAPABILITIES: readonly string[] = [...JOB_TYPE_NAMES, ...PAYLOAD_FEATURES, 'runs', 'landing'];

export const capabilitiesFor = (type: JobType, payload: Payload): string[] => [
  type,
  ...PAYLOAD_FEATURES.filter((feature) => payload[feature]),
];

/** Whether the job has shell lines of its own beside its task, which a runner's owner must allow. */
export const runsCommands = ({ verify, worktree }: Payload): boolean =>
  verify !== undefined || (typeof worktree === 'object' && worktree.setup !== undefined);
