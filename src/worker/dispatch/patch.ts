// PATCH: how an operator overrules a job, and how a runner made of curl claims one and reports on it.
import { quoted } from '../../protocol/fields.ts';
import type { JobPatch, PatchedJob, Usage } from '../../protocol/job.ts';
import { canBecome, isFinal, type JobStatus } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import { problem } from '../../protocol/problem.ts';
import { cutMiddle, shortId } from '../../protocol/text.ts';
import { actingRunner, type Caller } from '../auth/caller.ts';
import { backoffMs } from '../backoff.ts';
import type { Turn } from '../engine/cycle.ts';
import { markAlive, runnerOrNew } from '../fleet/commands.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { changeLease, replaceOutput } from '../jobs/output.ts';
import type { JobRow } from '../jobs/schema.ts';
import { cancel, enqueue, fail, finish, illegalTransition, limit, postpone, start } from '../jobs/transitions.ts';
import { spentToday } from '../usage/spending.ts';
import { dayCapInTheWay, isDrainingFor } from './gates.ts';
import { hasBackend, type Needs, needsOf, unmetRequirement } from './needs.ts';

const leaseTokenOf = (job: JobRow): string => `${job.id}.${job.leases.length}`;

export async function patchJob(turn: Turn, caller: Caller, id: string, patch: JobPatch): Promise<PatchedJob> {
  const job = await turn.findJob(id);
  const runner = actingRunner(caller, patch.runner);
  const isClaim = patch.status === 'running' && patch.leaseToken === undefined;
  if (isClaim) claim(turn, job, runner, patch, await spentToday(turn));
  else report(turn, job, caller, patch);
  return { ...turn.record(job), ...(patch.status === 'running' && { leaseToken: leaseTokenOf(job) }) };
}

function claim(turn: Turn, job: JobRow, name: string, patch: JobPatch, today: Usage | undefined): void {
  checkRetryAt(patch, 'running');
  const runner = runnerOrNew(turn, name);
  const isRepeat = job.status === 'running' && patch.runner === job.runnerName;
  if (!isRepeat) {
    if (job.status !== 'pending') throw illegalTransition(job, 'running');
    const needs = needsOf(job);
    const obstacle = obstacleToClaim(needs, runner, turn.memory.settings, today);
    const choice = needs.choices.find(({ backend }) => hasBackend(runner, backend));
    if (obstacle || !choice) {
      const id = shortId(job.id);
      throw problem('not_eligible', `The runner "${name}" cannot take job ${id}: ${obstacle}. See: bifrost why ${id}`);
    }
    start(turn, job, runner, choice);
  }
  markAlive(turn, runner);
  setFields(turn, job, patch);
}

function obstacleToClaim(needs: Needs, runner: RunnerRow, settings: Settings, today?: Usage): string | undefined {
  const unmet = unmetRequirement(needs, runner);
  if (unmet === 'name') return `the job is for "${needs.boundTo ?? needs.runner}"`;
  if (unmet) return `it does not match the job in: ${unmet}`;
  if (settings.paused) return 'the queue is paused';
  if (isDrainingFor(needs, runner)) return 'it is draining';
  const cap = dayCapInTheWay(needs, settings, today);
  return cap && `today's jobs have spent ${cap}`;
}

function report(turn: Turn, job: JobRow, caller: Caller, patch: JobPatch): void {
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
  if (changesStatus ? !canBecome(job.status, status) : isFinal(job.status)) throw illegalTransition(job, status);
  checkRetryAt(patch, status);
  if (changesStatus && status === 'scheduled' && !patch.retryAt) {
    throw problem(
      'invalid_request',
      'retryAt is required with the status scheduled: it says when the job turns pending.',
    );
  }

  setFields(turn, job, patch);
  if (changesStatus) changeStatus(turn, job, status, patch, isHolder);
  else retime(turn, job, patch);
}

function checkRetryAt({ retryAt }: JobPatch, status: JobStatus): void {
  if (retryAt !== undefined && status !== 'rate_limited' && status !== 'scheduled') {
    throw problem('invalid_request', `retryAt goes with the status rate_limited or scheduled, not ${quoted(status)}.`);
  }
}

function setFields(turn: Turn, job: JobRow, { sessionId, output, error }: JobPatch): void {
  turn.change(job, { sessionId, error: error && cutMiddle(error, LIMITS.errorChars) });
  if (output !== undefined) replaceOutput(turn, job, output);
}

function retime(turn: Turn, job: JobRow, { retryAt }: JobPatch): void {
  if (retryAt === undefined) return;
  const at = Date.parse(retryAt);
  if (job.awaiting.length > 0) {
    turn.change(job, { scheduledAt: at });
    return;
  }
  turn.change(job, { retryAt: at, wakeAt: at });
  turn.appendEvent(job, 'queued', `It now goes on at ${retryAt}.`);
  turn.dueBy('jobs', at);
}

/** Whether any runner may take a running job once it has been patched to `status`. */
function isFreedBy(turn: Turn, job: JobRow, status: JobStatus): boolean {
  const runner = turn.memory.runners.get(job.runnerName ?? '');
  // A script's job that waits stays with it only for its session's sake.
  if (!runner?.spoolId) return status === 'pending' || job.sessionId === null;
  // Only the runner itself knows when its agent has died. If it is offline, the operator's word must do.
  return status === 'pending' && !runner.online;
}

function changeStatus(turn: Turn, job: JobRow, status: JobStatus, patch: JobPatch, isHolder: boolean): void {
  const { error, errorKind } = patch;
  if (isHolder) changeLease(turn, job, job.leases.length, { closed: true });
  const wait = backoffMs(job.strikes, turn.variables.BIFROST_BACKOFF_SECONDS, Math.random());
  const retryAt = patch.retryAt ? Date.parse(patch.retryAt) : turn.now + wait;
  if (job.status === 'running' && isFreedBy(turn, job, status)) turn.change(job, { boundTo: null });
  const blame = errorKind ?? (isHolder ? 'agent' : 'operator');
  if (status === 'done') finish(turn, job);
  else if (status === 'cancelled') cancel(turn, job, error);
  else if (status === 'failed') fail(turn, job, blame, error || 'It was marked as failed, with no reason given.');
  else if (status === 'pending') enqueue(turn, job, error || 'It was put in the queue by request.');
  else if (status === 'scheduled') postpone(turn, job, retryAt, error || 'It was handed back.');
  else {
    turn.change(job, { strikes: job.strikes + 1 });
    limit(turn, job, errorKind ?? 'rate_limit', error || 'It met a rate limit.', retryAt);
  }
}
