import type { Payload } from './job-request.ts';
import { JOB_TYPE_NAMES, type JobType } from './job-types.ts';

/** What this release's runner supports. An older runner declares less, and gets no job that needs more. */
export const CAPABILITIES: readonly string[] = [...JOB_TYPE_NAMES];

export const capabilitiesFor = (type: JobType, _payload: Payload): string[] => [type];
