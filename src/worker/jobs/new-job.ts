import { AGENT_BACKENDS, addedAgentsOf, type Backend, isAgentCli } from '../../protocol/backends.ts';
import type { JobRequest, Payload } from '../../protocol/job-request.ts';
import { defaultModel, type JobType } from '../../protocol/job-types.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Choice } from '../../protocol/needs.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import { problem } from '../../protocol/problem.ts';
import { cutEnd, jsonBytes } from '../../protocol/text.ts';
import { rankOf } from '../dispatch/placement.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { JobRow } from './schema.ts';

/** A request, and what a job that descends from another takes over. */
export type JobDraft = JobRequest &
  Partial<
    Pick<
      JobRow,
      | 'createdBy'
      | 'parentId'
      | 'runId'
      | 'scheduleId'
      | 'parent'
      | 'folder'
      | 'work'
      | 'changeId'
      | 'errand'
      | 'messages'
    >
  >;

export const taskOf = ({ command, topic, mode, prompt }: Payload): string =>
  [command, topic, mode, prompt].filter(Boolean).join('\n');

export const titleOf = (payload: Payload): string =>
  cutEnd(/\S[^\r\n]*/.exec(taskOf(payload))?.[0].trimEnd() ?? '', LIMITS.titleChars);

/** For a payload that has been given a new prompt, and so was not checked as a whole. */
export function requireRoomForPrompt(payload: Payload): void {
  if (jsonBytes(payload) <= LIMITS.payloadBytes) return;
  throw problem(
    'too_large',
    `prompt is over the limit of ${LIMITS.payloadBytes} bytes. Put long material in a file that it names.`,
  );
}

export function choicesFor(
  type: JobType,
  payload: Payload,
  settings: Settings,
  runners: readonly RunnerRow[],
): [Choice, ...Choice[]] {
  const declaredBy = (some: readonly RunnerRow[]) =>
    [...AGENT_BACKENDS, ...addedAgentsOf(some.map(({ profile }) => profile))].find((backend) =>
      some.some(({ profile }) => profile.backends?.includes(backend)),
    );
  const installed = () => declaredBy(runners.filter((runner) => runner.online)) ?? declaredBy(runners);
  const resolve = (backend: Backend, model: string | undefined): Choice => ({
    backend,
    model: model ?? (isAgentCli(backend) ? (settings.models?.[backend] ?? defaultModel(type, backend)) : null) ?? null,
  });
  return [
    resolve(payload.backend ?? settings.defaultBackend ?? installed() ?? AGENT_BACKENDS[0], payload.model),
    ...(payload.fallback ?? []).map(({ backend, model }) => resolve(backend, model)),
  ];
}

/** The row of a job before it has a place in a queue. */
export function newJob(draft: JobDraft, id: string, seq: number, choices: [Choice, ...Choice[]], now: number): JobRow {
  const { type, priority = 0 } = draft;
  const payload = draft.payload.repo ? { ...draft.payload, worktree: draft.payload.worktree ?? true } : draft.payload;
  const scheduledAt = draft.scheduledAt === undefined ? null : Date.parse(draft.scheduledAt);
  const isForLater = scheduledAt !== null && scheduledAt > now;
  const isChained = Boolean(draft.after?.length);
  return {
    seq,
    id,
    version: 0,
    type,
    title: draft.title?.trim() ?? titleOf(payload),
    status: isForLater || isChained ? 'scheduled' : 'pending',
    priority,
    scheduledAt,
    runner: draft.runner ?? null,
    labels: draft.labels ?? [],
    portable: draft.portable ?? false,
    maxAttempts: draft.maxAttempts ?? 3,
    autoRetry: draft.autoRetry ?? true,
    parentId: draft.parentId ?? null,
    successorId: null,
    runId: draft.runId ?? null,
    scheduleId: draft.scheduleId ?? null,
    name: draft.name ?? null,
    after: [],
    inherit: draft.inherit ?? [],
    awaiting: [],
    hasDependents: false,
    backend: choices[0].backend,
    model: choices[0].model,
    choices,
    queue: null,
    rank: rankOf({ priority, startedAt: null }),
    wakeAt: isForLater && !isChained ? scheduledAt : null,
    retryAt: null,
    boundTo: null,
    lockedFolder: null,
    runnerName: null,
    leases: [],
    attempt: 0,
    spentAttempts: 0,
    strikes: 0,
    interruption: null,
    sessionId: payload.resumeSessionId ?? null,
    folder: draft.folder ?? null,
    errorKind: null,
    exitCode: null,
    usage: null,
    progress: null,
    eventCount: 0,
    logBytes: 0,
    createdAt: now,
    startedAt: null,
    completedAt: null,
    updatedAt: now,
    warnings: [],
    error: null,
    checkpoint: null,
    parent: draft.parent ?? null,
    work: draft.work ?? null,
    inputs: [],
    payload,
    lastMessage: null,
    output: null,
    changeId: draft.changeId ?? null,
    errand: draft.errand ?? null,
    createdBy: draft.createdBy ?? null,
    metadata: draft.metadata === undefined ? null : JSON.stringify(draft.metadata),
    messages: draft.messages ?? null,
    question: null,
    answer: null,
    dismissedAt: null,
  };
}
