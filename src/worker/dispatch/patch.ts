// PATCH: how an operator overrules a job, and how a runner made of curl claims one and reports on it.

import { quoted } from '../../protocol/fields.ts';
import type { JobPatch, PatchedJob } from '../../protocol/job.ts';
import { canBePatched, isFinal, type JobStatus } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Needs, needsOf } from '../../protocol/needs.ts';
import { hasBackend, isMismatch, type Obstacle, optionsFor } from '../../protocol/obstacles.ts';
import { problem } from '../../protocol/problem.ts';
import { cutMiddle, shortId } from '../../protocol/text.ts';
import { actingRunner, type Caller } from '../auth/caller.ts';
import { backoffMs } from '../backoff.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { markAlive, runnerOrNew } from '../fleet/commands.ts';
import { jobsOf } from '../jobs/book.ts';
import { wakeTimer } from '../jobs/live.ts';
import { changeLease, replaceOutput } from '../jobs/output.ts';
import type { JobRow } from '../jobs/schema.ts';
import { cancel, enqueue, fail, finish, illegalTransition, limit, postpone, start } from '../jobs/transitions.ts';
import { settingsOf } from '../settings/store.ts';
import { noteHeard } from '../talk/messages.ts';
import { dayCapOf } from '../usage/spending.ts';

const leaseTokenOf = (job: JobRow): string => `${job.id}.${job.leases.length}`;

export async function patchJob(cycle: Cycle, caller: Caller, id: string, patch: JobPatch): Promise<PatchedJob> {
  const job = await jobsOf(cycle).find(id);
  const runner = actingRunner(caller, patch.runner);
  const isClaim = patch.status === 'running' && patch.leaseToken === undefined;
  if (isClaim) claim(cycle, job, runner, patch, await dayCapOf(cycle));
  else update(cycle, job, caller, patch);
  return { ...jobsOf(cycle).record(job), ...(patch.status === 'running' && { leaseToken: leaseTokenOf(job) }) };
}

function claim(cycle: Cycle, job: JobRow, name: string, patch: JobPatch, dayCap: string | undefined): void {
  checkRetryAt(patch, 'running');
  const runner = runnerOrNew(cycle, name);
  const isRepeat = job.status === 'running' && patch.runner === job.runnerName;
  if (!isRepeat) {
    if (job.status !== 'pending') throw illegalTransition(job, 'running');
    const needs = needsOf(job);
    const options = optionsFor(needs, [runner], { now: cycle.now, paused: settingsOf(cycle).paused, dayCap });
    const option = options.find(({ choice }) => hasBackend(runner, choice.backend)) ?? options[0];
    const refusal = option?.obstacles.map((obstacle) => refusalFor(obstacle, needs)).find(Boolean);
    if (refusal || !option) {
      const id = shortId(job.id);
      throw problem('not_eligible', `The runner "${name}" cannot take job ${id}: ${refusal}. See: bifrost why ${id}`);
    }
    start(cycle, job, runner, option.choice);
  }
  markAlive(cycle, runner);
  setFields(cycle, job, patch);
}

/** A script is the judge of its own slots and limits, and shows by its claim that it is there. */
function refusalFor(obstacle: Obstacle, needs: Needs): string | undefined {
  if (obstacle.kind === 'name') return `the job is for "${needs.boundTo ?? needs.runner}"`;
  if (obstacle.kind === 'paused') return 'the queue is paused';
  if (obstacle.kind === 'draining') return 'it is draining';
  if (obstacle.kind === 'budget') return `today's jobs have spent ${obstacle.cap}`;
  return isMismatch(obstacle) ? `it does not match the job in: ${obstacle.kind}` : undefined;
}

function update(cycle: Cycle, job: JobRow, caller: Caller, patch: JobPatch): void {
  const { status = job.status, leaseToken } = patch;
  const speaksAs = patch.runner ?? caller.runner;
  const isHolder = leaseToken !== undefined || speaksAs !== null;
  if (caller.runner !== null && !job.leases.some((lease) => lease.runner === caller.runner)) {
    throw problem(
      'forbidden',
      `Job ${shortId(job.id)} is not the runner "${caller.runner}"'s. Claim it first, with {"status": "running"}.`,
    );
  }
  if (isHolder) {
    const lease = job.leases.at(-1);
    const isLatest =
      (leaseToken ?? leaseTokenOf(job)) === leaseTokenOf(job) && (speaksAs ?? lease?.runner) === lease?.runner;
    // The holder's own report, sent again.
    if (isLatest && lease?.closed && patch.status === job.status) return;
    if (!isLatest || job.status !== 'running') {
      const detail = `That lease on job ${shortId(job.id)} is over: the job is ${job.status}${job.status === 'running' ? ` under a newer one` : ''}. Stop working on it.`;
      throw problem('stale_lease', detail);
    }
  }
  const changesStatus = patch.status !== undefined && !(isHolder && status === 'running');
  if (changesStatus ? !canBePatched(job.status, status) : isFinal(job.status)) throw illegalTransition(job, status);
  checkRetryAt(patch, status);
  if (changesStatus && status === 'scheduled' && !patch.retryAt) {
    throw problem(
      'invalid_request',
      'retryAt is required with the status scheduled: it says when the job turns pending.',
    );
  }

  setFields(cycle, job, patch);
  if (changesStatus) changeStatus(cycle, job, status, patch, isHolder);
  else retime(cycle, job, patch);
}

function checkRetryAt({ retryAt }: JobPatch, status: JobStatus): void {
  if (retryAt !== undefined && status !== 'rate_limited' && status !== 'scheduled') {
    throw problem('invalid_request', `retryAt goes with the status rate_limited or scheduled, not ${quoted(status)}.`);
  }
}

function setFields(cycle: Cycle, job: JobRow, { sessionId, output, error, heard }: JobPatch): void {
  if (heard) noteHeard(cycle, job, heard);
  jobsOf(cycle).change(job, { sessionId, error: error && cutMiddle(error, LIMITS.errorChars) });
  if (output !== undefined) replaceOutput(cycle, job, output);
}

function retime(cycle: Cycle, job: JobRow, { retryAt }: JobPatch): void {
  if (retryAt === undefined) return;
  const at = Date.parse(retryAt);
  if (job.awaiting.length > 0) {
    jobsOf(cycle).change(job, { scheduledAt: at });
    return;
  }
  jobsOf(cycle).change(job, { retryAt: at, wakeAt: at });
  jobsOf(cycle).appendEvent(job, 'queued', `It now goes on at ${retryAt}.`);
  wakeTimer.dueBy(cycle, at);
}

/** Whether any runner may take a running job once it has been patched to `status`. */
function isFreedBy(cycle: Cycle, job: JobRow, status: JobStatus): boolean {
  const runner = fleetOf(cycle).named(job.runnerName);
  // A script's job that waits stays with it only for its session's sake.
  if (!runner?.spoolId) return status === 'pending' || job.sessionId === null;
  // Only the runner itself knows when its agent has died. If it is offline, the operator's word must do.
  return status === 'pending' && !runner.online;
}

function changeStatus(cycle: Cycle, job: JobRow, status: JobStatus, patch: JobPatch, isHolder: boolean): void {
  const { error, errorKind } = patch;
  if (isHolder) changeLease(cycle, job, job.leases.length, { closed: true });
  const wait = backoffMs(job.strikes, cycle.variables.BIFROST_BACKOFF_SECONDS, Math.random());
  const retryAt = patch.retryAt ? Date.parse(patch.retryAt) : cycle.now + wait;
  if (job.status === 'running' && isFreedBy(cycle, job, status)) jobsOf(cycle).change(job, { boundTo: null });
  const blame = errorKind ?? (isHolder ? 'agent' : 'operator');
  if (status === 'done') finish(cycle, job);
  else if (status === 'cancelled') cancel(cycle, job, error);
  else if (status === 'failed') fail(cycle, job, blame, error || 'It was marked as failed, with no reason given.');
  else if (status === 'pending') enqueue(cycle, job, error || 'It was put in the queue by request.');
  else if (status === 'scheduled') postpone(cycle, job, retryAt, error || 'It was handed back.');
  else {
    jobsOf(cycle).change(job, { strikes: job.strikes + 1 });
    limit(cycle, job, errorKind ?? 'rate_limit', error || 'It met a rate limit.', retryAt);
  }
}
