// Changes a job that has not started. Its history keeps the prompts that it had before.
import type { Job } from '../../protocol/job.ts';
import type { JobEdit } from '../../protocol/job-request.ts';
import { isEditable, isFinal } from '../../protocol/job-status.ts';
import { promptFieldOf } from '../../protocol/job-types.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { iso } from '../time.ts';
import { wholeOf } from './advice.ts';
import { jobsOf } from './book.ts';
import { requireRoomForPrompt, titleOf } from './new-job.ts';
import type { JobRow } from './schema.ts';
import { recordPrompt } from './submit.ts';
import { requeue } from './transitions.ts';

function requireEditable(job: JobRow): void {
  if (isEditable(job)) return;
  const id = shortId(job.id);
  const state = isFinal(job.status) ? `is ${job.status}` : 'has started';
  const fix = isFinal(job.status) ? `For a new job, run: bifrost retry ${id}` : `To stop it, run: bifrost cancel ${id}`;
  throw problem('conflict', `Job ${id} ${state}, and only a job that has not started can be edited. ${fix}`);
}

/** Undefined if it has that prompt already. */
function withPrompt(job: JobRow, prompt: string): Pick<JobRow, 'payload' | 'title'> | undefined {
  const field = promptFieldOf(job.payload);
  if (job.payload[field] === prompt) return undefined;
  if (job.runId !== null || job.errand) {
    const owner = job.runId === null ? wholeOf(job) : `run ${shortId(job.runId)}`;
    const detail = `Job ${shortId(job.id)} is part of ${owner}, which wrote its prompt. Only its priority and start can be edited.`;
    throw problem('conflict', detail);
  }
  const payload = { ...job.payload, [field]: prompt };
  requireRoomForPrompt(payload);
  return { payload, title: job.title === titleOf(job.payload) ? titleOf(payload) : job.title };
}

export async function editJob(cycle: Cycle, id: string, edit: JobEdit): Promise<Job> {
  const job = await jobsOf(cycle).find(id);
  requireEditable(job);
  const retold = edit.prompt === undefined ? undefined : withPrompt(job, edit.prompt);
  const { priority = job.priority } = edit;
  const scheduledAt = edit.scheduledAt ? Date.parse(edit.scheduledAt) : null;
  // PATCH can have given it a wait of its own, which a new start replaces.
  const isRetimed = edit.scheduledAt !== undefined && (scheduledAt !== job.scheduledAt || job.retryAt !== null);
  const changes = [
    retold && 'a new prompt',
    priority !== job.priority && `priority ${priority}`,
    isRetimed && (scheduledAt === null ? 'no start time' : `not before ${iso(scheduledAt)}`),
  ].filter(Boolean);

  // Asking twice changes nothing more, since the first answer may have been lost.
  if (changes.length > 0) {
    jobsOf(cycle).change(job, { ...retold, priority, ...(isRetimed && { scheduledAt, retryAt: null }) });
    if (retold) recordPrompt(cycle, job);
    requeue(cycle, job, `Edited: ${changes.join(', ')}.`);
  }
  return jobsOf(cycle).record(job);
}
