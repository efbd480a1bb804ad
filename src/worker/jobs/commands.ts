// What a user can do to a job that exists: cancel it, resume it, retry it.

import { answerAdvice } from '../../protocol/asking.ts';
import type { Job } from '../../protocol/job.ts';
import type { ResumeRequest, RetryRequest } from '../../protocol/job-request.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { covers } from '../../protocol/obstacles.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { requireUploaded } from '../files/uses.ts';
import { fleetOf } from '../fleet/book.ts';
import { allowTrialNow } from '../fleet/holds.ts';
import { requireKnownBackends } from '../fleet/known-backends.ts';
import { requireOwnersLeave } from './allowing.ts';
import { jobsOf } from './book.ts';
import { followUpOf, retryOf } from './descendants.ts';
import { earlierSubmission, type Idempotency } from './idempotency.ts';
import type { JobDraft } from './new-job.ts';
import { type JobRow, submissions } from './schema.ts';
import { findSubmission } from './store.ts';
import { submit } from './submit.ts';
import { cancel, enqueue } from './transitions.ts';

export async function cancelJob(cycle: Cycle, id: string): Promise<Job> {
  const job = await jobsOf(cycle).find(id);
  // Asking twice is harmless, since the first answer may have been lost.
  if (job.status !== 'cancelled') cancel(cycle, job);
  return jobsOf(cycle).record(job);
}

async function succeed(
  cycle: Cycle,
  parent: JobRow,
  draft: JobDraft,
  idempotency: Idempotency | undefined,
): Promise<Job> {
  const [job] = (await submit(cycle, [draft], idempotency)) as [Job];
  if (parent.status !== 'done') jobsOf(cycle).change(parent, { successorId: job.id });
  return job;
}

/** The jobs that stand for these now: each itself, or the last in the line of its retries. */
async function latestOf(cycle: Cycle, ids: string[]): Promise<string[]> {
  const found = await jobsOf(cycle).findAll(ids);
  const jobs = ids.flatMap((id) => found.get(id) ?? []);
  const next = jobs.map((job) => job.successorId ?? job.id);
  return jobs.some((job) => job.successorId !== null) ? latestOf(cycle, next) : next;
}

export async function resumeJob(
  cycle: Cycle,
  id: string,
  request: ResumeRequest,
  idempotency?: Idempotency,
): Promise<{ job: Job; isNew: boolean }> {
  const job = await jobsOf(cycle).find(id);
  const stored = idempotency && (await findSubmission(cycle.db, idempotency.tokenId, idempotency.key));
  await requireUploaded(cycle, request.attachments);
  const earlier = idempotency && earlierSubmission(cycle, idempotency, stored);
  if (earlier?.firstSeq === job.seq) return { job: jobsOf(cycle).record(job), isNew: false };
  if (isFinal(job.status)) {
    const followUp = followUpOf(job, request);
    if (request.allow?.length && !earlier) requireOwnersLeave(job, fleetOf(cycle).named(job.runnerName));
    return { job: await succeed(cycle, job, followUp, idempotency), isNew: true };
  }
  if (job.question) {
    const detail = `Job ${shortId(job.id)} waits for an answer. ${answerAdvice(job.id, job.question)}`;
    throw problem('not_resumable', detail);
  }
  if (job.status !== 'rate_limited' || Object.values(request).some((field) => field !== undefined)) {
    const rule =
      job.status === 'rate_limited'
        ? 'Resume it without a prompt, attachments, permissions or allow, and send the follow-up once it has ended.'
        : 'Only a job that is rate_limited or has ended can be resumed.';
    throw problem('not_resumable', `Job ${shortId(job.id)} is ${job.status}. ${rule}`);
  }
  allowTrialNow(cycle, fleetOf(cycle).named(job.runnerName), (hold) => covers(hold, job));
  enqueue(cycle, job, 'Asked to try again now.');
  if (idempotency)
    cycle.newRows(submissions).push({ ...idempotency, firstSeq: job.seq, count: 1, createdAt: cycle.now });
  return { job: jobsOf(cycle).record(job), isNew: false };
}

export async function retryJob(
  cycle: Cycle,
  id: string,
  request: RetryRequest,
  idempotency?: Idempotency,
): Promise<Job> {
  const job = await jobsOf(cycle).find(id);
  if (!isFinal(job.status)) {
    const first = `${job.status === 'rate_limited' ? 'resume' : 'cancel'} ${shortId(job.id)}`;
    throw problem(
      'not_resumable',
      `Job ${shortId(job.id)} is ${job.status}, and only a job that has ended can be retried. Try: bifrost ${first}`,
    );
  }
  requireKnownBackends(cycle, [['backend', request.backend]]);
  return succeed(cycle, job, retryOf(job, request, await latestOf(cycle, job.after)), idempotency);
}
