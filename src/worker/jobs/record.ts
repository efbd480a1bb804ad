import type { JobEvent } from '../../protocol/history.ts';
import type { Job } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutEnd } from '../../protocol/text.ts';
import { unheardWarnings } from '../talk/rules.ts';
import { iso, isoOrNull } from '../time.ts';
import type { EventRow, JobRow } from './schema.ts';
import type { HeldJob } from './store.ts';

export const metadataOf = ({ metadata }: JobRow): unknown => JSON.parse(metadata ?? 'null');

export const attachedBy = ({ status, leases }: JobRow): string | null =>
  (status === 'running' && leases.at(-1)?.attachedBy) || null;

export function jobRecord(job: JobRow, isOffline: (runner: string) => boolean): Job {
  return {
    id: job.id,
    type: job.type,
    title: job.title,
    status: job.status,
    payload: job.payload,
    backend: job.backend,
    model: job.model,
    priority: job.priority,
    scheduledAt: isoOrNull(job.scheduledAt),
    runner: job.runner,
    labels: job.labels,
    portable: job.portable,
    maxAttempts: job.maxAttempts,
    autoRetry: job.autoRetry,
    name: job.name,
    after: job.after,
    inherit: job.inherit,
    output: job.output,
    lastMessage: job.lastMessage,
    branch: job.work?.branch ?? null,
    commit: job.work?.commit ?? null,
    diffstat: job.work?.diffstat ?? null,
    pushed: job.work?.pushed ?? null,
    verification: job.work?.verification ?? null,
    artifacts: job.work?.artifacts,
    iterations: job.work?.iterations ?? null,
    stopReason: job.work?.stopReason ?? null,
    sandboxed: job.work?.sandboxed ?? false,
    messageCount: job.messages?.length ?? 0,
    attachedBy: attachedBy(job),
    question: job.question,
    denied: job.work?.denied ?? null,
    error: job.error,
    errorKind: job.errorKind,
    exitCode: job.exitCode,
    sessionId: job.sessionId,
    retryAt: isoOrNull(job.retryAt),
    attempt: job.attempt,
    runnerName: job.runnerName,
    folder: job.folder,
    stale: job.boundTo !== null && isOffline(job.boundTo),
    parentId: job.parentId,
    isFollowUp: job.parent !== null,
    successorId: job.successorId,
    changeId: job.changeId,
    errand: job.errand && (job.errand.landing ? 'landing' : job.errand.feedback ? 'feedback' : 'mending'),
    runId: job.runId,
    scheduleId: job.scheduleId,
    createdBy: job.createdBy,
    metadata: metadataOf(job),
    warnings: [...job.warnings, ...unheardWarnings(job)],
    usage: job.usage,
    createdAt: iso(job.createdAt),
    startedAt: isoOrNull(job.startedAt),
    completedAt: isoOrNull(job.completedAt),
    updatedAt: iso(job.updatedAt),
  };
}

const cut = (text: string) => cutEnd(text, LIMITS.previewChars);

export function payloadPreview(whole: Job['payload']): Job['payload'] {
  const payload = { ...whole };
  for (const field of ['prompt', 'topic', 'command'] as const) payload[field] &&= cut(payload[field]);
  return payload;
}

/** A record with its long texts cut short, for lists. */
export function preview(job: Job): Job {
  return {
    ...job,
    payload: payloadPreview(job.payload),
    output: job.output && cut(job.output),
    lastMessage: job.lastMessage && cut(job.lastMessage),
    error: job.error && cut(job.error),
    verification: job.verification && { ...job.verification, output: cut(job.verification.output) },
  };
}

export const eventRecord = ({ seq, type, at, status, text, data, by }: EventRow): JobEvent => ({
  seq,
  type,
  at: iso(at),
  status,
  text,
  data,
  ...(by !== null && { by }),
});

export const heldJobRecord = ({ job, holder }: HeldJob): Job => jobRecord(job, () => !holder?.online);
