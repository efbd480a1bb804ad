// A final job never changes. A follow-up or a retry is a new job that starts from it.

import { joinedFiles } from '../../protocol/file-rules.ts';
import type { Payload, ResumeRequest, RetryRequest } from '../../protocol/job-request.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import { problem } from '../../protocol/problem.ts';
import { TALK_LIMITS } from '../../protocol/talk.ts';
import { cutMiddle, shortId, tail } from '../../protocol/text.ts';
import { messagesToHandOn } from '../talk/rules.ts';
import { errandCommand, wholeOf } from './advice.ts';
import { type JobDraft, requireRoomForPrompt, taskOf } from './new-job.ts';
import { metadataOf } from './record.ts';
import type { JobRow } from './schema.ts';

/** How much of a task, and of the output so far, a handover note gets. */
export const HANDOVER_CHARS = 8000;

/** A job that its runner confined unasked hands that on, as if it had asked. */
export const payloadToHandOn = ({ payload, work }: JobRow): Payload =>
  work?.sandboxed && !payload.sandbox ? { ...payload, sandbox: true } : payload;

function requestOf(job: JobRow): Omit<JobDraft, 'payload'> {
  const { type, title, priority, labels, portable, maxAttempts, autoRetry } = job;
  const metadata = metadataOf(job) ?? undefined;
  const named = { name: job.name ?? undefined, runner: job.runner ?? undefined };
  return {
    type,
    title,
    priority,
    labels,
    portable,
    maxAttempts,
    autoRetry,
    metadata,
    ...named,
    messages: messagesToHandOn(job),
  };
}

const partOfAWhole = (job: JobRow) =>
  problem(
    'not_resumable',
    `Job ${shortId(job.id)} was part of ${wholeOf(job)}. To try again, run: ${errandCommand(job)}`,
  );

/** The commands of a follow-up: its job's, and those that are `added`. */
function allowedAfter(job: JobRow, added: string[], isReadOnly: boolean): string[] | undefined {
  const all = [...new Set([...(job.payload.allow ?? []), ...added])];
  const fault =
    (isReadOnly &&
      added.length > 0 &&
      'is for a job that may edit, and this one may only read. Give permissions edit with it.') ||
    (all.length > TALK_LIMITS.commands &&
      `can have at most ${TALK_LIMITS.commands} entries, with those that the job had.`);
  if (fault) throw problem('invalid_request', `allow ${fault}`, [{ field: 'allow', message: `allow ${fault}` }]);
  return all.length > 0 && !isReadOnly ? all : undefined;
}

const CARRY_ON = 'Carry on with the task from where you stopped.';

const carryOnPrompt = (allowed: string[]): string =>
  allowed.length === 0 ? CARRY_ON : [`${CARRY_ON} You may now run:`, ...allowed].join('\n');

export function followUpOf(job: JobRow, { attachments, prompt, permissions, allow = [] }: ResumeRequest): JobDraft {
  if (job.errand?.landing) throw partOfAWhole(job);
  if (job.backend === 'shell') {
    const detail = `Job ${shortId(job.id)} is a shell job, which has no session. Run it again with: bifrost retry ${shortId(job.id)}`;
    throw problem('not_resumable', detail);
  }
  if (job.after.length > 0 && job.status !== 'done' && job.sessionId === null && !job.work?.branch) {
    const detail = `Job ${shortId(job.id)} never began, and needs the jobs that it came after. Run: bifrost retry ${shortId(job.id)}`;
    throw problem('not_resumable', detail);
  }
  const { topic: _topic, command: _command, depth, ...kept } = payloadToHandOn(job);
  // A read-only type cannot be given more, so its session goes on as a plain job.
  const type = JOB_TYPES[job.type].readOnly && (permissions ?? 'read') !== 'read' ? 'session' : job.type;
  const payload = {
    ...kept,
    depth: type === job.type ? depth : undefined,
    permissions: permissions ?? kept.permissions,
    allow: allowedAfter(job, allow, JOB_TYPES[type].readOnly || (permissions ?? kept.permissions) === 'read'),
    prompt: prompt ?? carryOnPrompt(allow),
    attachments: attachments ? joinedFiles(kept.attachments ?? [], attachments) : kept.attachments,
    backend: job.backend,
    model: job.model ?? undefined,
    resumeSessionId: job.sessionId ?? undefined,
  };
  requireRoomForPrompt(payload);
  const task = [job.parent?.task, taskOf(job.payload)].filter(Boolean).join('\n\n');
  return {
    ...requestOf(job),
    type,
    payload,
    title: prompt ? undefined : job.title,
    // The session and the edits are on that machine.
    runner: job.runnerName ?? job.runner ?? undefined,
    folder: job.folder,
    work: job.work?.branch ? { branch: job.work.branch } : null,
    changeId: job.changeId,
    parentId: job.id,
    parent: { task: cutMiddle(task, HANDOVER_CHARS), output: tail(job.output ?? '', HANDOVER_CHARS) },
  };
}

export function retryOf(job: JobRow, { backend, model, cwd }: RetryRequest, after: string[]): JobDraft {
  if (job.errand) throw partOfAWhole(job);
  if (job.backend === 'shell' && (backend || model)) {
    throw problem(
      'invalid_request',
      `Job ${shortId(job.id)} is a shell job, which takes no other backend and no model.`,
    );
  }
  if (cwd && job.parent) {
    const message = `cwd cannot change: job ${shortId(job.id)} is a follow-up, and its session is in its own folder.`;
    throw problem('invalid_request', message, [{ field: 'cwd', message }]);
  }
  const original = job.choices[0] ?? job;
  const payload = { ...payloadToHandOn(job), backend: backend ?? original.backend };
  // A model's name and a session mean nothing to another CLI.
  if (payload.backend !== original.backend) Object.assign(payload, { model: undefined, resumeSessionId: undefined });
  if (model) payload.model = model;
  if (cwd) Object.assign(payload, { cwd, project: undefined, repo: undefined });
  // A follow-up's retry stays a follow-up. Any other starts clean.
  const followed = job.parent && {
    parent: job.parent,
    changeId: job.changeId,
    folder: job.folder,
    work: job.work?.branch ? { branch: job.work.branch } : null,
  };
  return { ...requestOf(job), payload, parentId: job.id, after, inherit: job.inherit, ...followed };
}
