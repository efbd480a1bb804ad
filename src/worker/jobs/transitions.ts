// Every change of a job's status, whether a route, a runner or a timer asks for it, is one of these.

import type { JobEvent } from '../../protocol/history.ts';
import {
  canBecome,
  canBePatched,
  type ErrorKind,
  isFinal,
  type JobStatus,
  TRANSITIONS,
} from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Choice, needsOf } from '../../protocol/needs.ts';
import { covers, folderToLock } from '../../protocol/obstacles.ts';
import { type Problem, problem } from '../../protocol/problem.ts';
import { cutEnd, cutMiddle, shortId } from '../../protocol/text.ts';
import type { Verdict } from '../dispatch/aftermath.ts';
import { rankOf } from '../dispatch/placement.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { endTrial } from '../fleet/holds.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { iso } from '../time.ts';
import { advisingItsWhole } from './advice.ts';
import { jobsOf } from './book.ts';
import { liveJobs, wakeTimer } from './live.ts';
import { tellProgress } from './progress.ts';
import type { JobRow } from './schema.ts';

const EVENT_CHARS = 2000;

export function illegalTransition(job: JobRow, to: JobStatus): Problem {
  const id = shortId(job.id);
  const options = isFinal(job.status)
    ? `That is final. For a new job, run: bifrost retry ${id}`
    : `It can become ${TRANSITIONS[job.status].filter((status) => canBePatched(job.status, status)).join(', ')}.`;
  const on = job.status === 'running' ? ` on ${job.runnerName}` : '';
  return problem(
    'illegal_transition',
    `The status of job ${id} is ${job.status}${on}, so it cannot become ${to}. ${options}`,
  );
}

/** The queue that a job in this state waits in. */
export const queueOf = (job: JobRow): string | null => (job.status === 'pending' ? JSON.stringify(needsOf(job)) : null);

/** A job has its folder for as long as it is bound to the runner. */
export function updateLock(cycle: Cycle, job: JobRow): void {
  if (job.boundTo === null) jobsOf(cycle).change(job, { lockedFolder: null });
  if (job.lockedFolder === null) liveJobs(cycle).locks.delete(job.id);
  else liveJobs(cycle).locks.set(job.id, { id: job.id, boundTo: job.boundTo, lockedFolder: job.lockedFolder });
}

function transition(
  cycle: Cycle,
  job: JobRow,
  status: JobStatus,
  fields: Partial<JobRow>,
  event: Pick<JobEvent, 'type' | 'text'> & Partial<Pick<JobEvent, 'data'>>,
): void {
  if (!canBecome(job.status, status)) throw illegalTransition(job, status);
  if (job.status === 'running') {
    liveJobs(cycle).removeRunning(jobsOf(cycle).adopt(job));
    endTrial(cycle, job);
    tellProgress(cycle, job);
  }
  const ending = isFinal(status) && { completedAt: cycle.now, boundTo: null, checkpoint: null, answer: null };
  jobsOf(cycle).change(job, {
    wakeAt: null,
    retryAt: null,
    error: null,
    errorKind: null,
    question: null,
    ...fields,
    ...ending,
    status,
  });
  if (job.awaiting.length > 0) jobsOf(cycle).change(job, { awaiting: [] });
  jobsOf(cycle).change(job, { queue: queueOf(job), rank: status === 'pending' ? rankOf(job) : undefined });
  jobsOf(cycle).appendEvent(job, event.type, cutEnd(event.text, EVENT_CHARS), event.data);
  jobsOf(cycle).moved.add(job);
  wakeTimer.dueBy(cycle, job.wakeAt);
  if (ending) jobsOf(cycle).ended.push(job);
  updateLock(cycle, job);
  if (status === 'running') liveJobs(cycle).addRunning(job);
}

/** A session belongs to one CLI, so it stays behind when the job goes to another. */
const switchedTo = (job: JobRow, choice: Choice): Partial<JobRow> =>
  choice.backend === job.backend ? choice : { ...choice, sessionId: null, strikes: 0 };

export function start(cycle: Cycle, job: JobRow, runner: RunnerRow, choice: Choice): void {
  const { name } = runner;
  const attempt = job.spentAttempts + 1;
  const leases = [...job.leases, { runner: name, ...choice, stored: 0 }];
  const hasMoved = job.runnerName !== null && job.runnerName !== name;
  transition(
    cycle,
    job,
    'running',
    {
      ...switchedTo(job, choice),
      ...(hasMoved && { sessionId: null, folder: null }),
      // A branch with nothing on it stays behind.
      ...(hasMoved &&
        !job.parent &&
        !job.work?.diffstat?.files && { work: job.work?.sandboxed ? { sandboxed: true } : null }),
      runnerName: name,
      boundTo: name,
      lockedFolder: folderToLock(needsOf(job), runner),
      attempt,
      leases,
      startedAt: job.startedAt ?? cycle.now,
    },
    {
      type: 'start',
      text: `Started on ${name} with ${choice.backend}${choice.model ? ` (${choice.model})` : ''}, attempt ${attempt}.`,
      data: { runner: name, ...choice, attempt, lease: leases.length },
    },
  );
  if (runner.holds.some((hold) => covers(hold, choice))) {
    const holds = runner.holds.map((hold) => (covers(hold, choice) ? { ...hold, trialJobId: job.id } : hold));
    fleetOf(cycle).change(runner, { holds });
  }
}

/** Makes a job pending. If it was running, the next lease is told `reason`. */
export function enqueue(cycle: Cycle, job: JobRow, reason: string, fields: Partial<JobRow> = {}): void {
  const interruption = job.status === 'running' ? cutEnd(reason, EVENT_CHARS) : undefined;
  transition(cycle, job, 'pending', { interruption, ...fields }, { type: 'queued', text: reason });
}

/** Puts a job that has not started where its priority and its start time, both perhaps new, say that it waits. */
export function requeue(cycle: Cycle, job: JobRow, reason: string): void {
  const startsAt = job.retryAt ?? job.scheduledAt;
  const wakeAt = startsAt !== null && startsAt > cycle.now && job.awaiting.length === 0 ? startsAt : null;
  const status = wakeAt !== null || job.awaiting.length > 0 ? 'scheduled' : 'pending';
  if (status !== job.status) transition(cycle, job, status, { wakeAt }, { type: 'queued', text: reason });
  else {
    jobsOf(cycle).change(job, { wakeAt, rank: rankOf(job) });
    jobsOf(cycle).appendEvent(job, 'queued', reason);
    wakeTimer.dueBy(cycle, wakeAt);
  }
}

export function postpone(cycle: Cycle, job: JobRow, until: number, reason: string): void {
  const fields = { wakeAt: until, retryAt: until, interruption: cutEnd(reason, EVENT_CHARS) };
  transition(cycle, job, 'scheduled', fields, { type: 'queued', text: `${reason} It goes on at ${iso(until)}.` });
}

/** It keeps its runner and its question, and no timer knows of it. */
export function park(cycle: Cycle, job: JobRow, reason: string): void {
  const fields = { question: job.question, interruption: reason };
  transition(cycle, job, 'scheduled', fields, { type: 'queued', text: reason });
}

export function limit(cycle: Cycle, job: JobRow, errorKind: ErrorKind, message: string, retryAt: number): void {
  const error = cutMiddle(message, LIMITS.errorChars);
  transition(
    cycle,
    job,
    'rate_limited',
    { errorKind, error, retryAt, wakeAt: job.autoRetry ? retryAt : null, interruption: cutEnd(error, EVENT_CHARS) },
    { type: 'rate_limited', text: error, data: { errorKind, retryAt: iso(retryAt) } },
  );
}

export function finish(cycle: Cycle, job: JobRow): void {
  transition(cycle, job, 'done', {}, { type: 'completion', text: 'Done.', data: { usage: job.usage } });
}

export function fail(cycle: Cycle, job: JobRow, errorKind: ErrorKind, message: string): void {
  const error = cutMiddle(advisingItsWhole(job, message), LIMITS.errorChars);
  const event = { type: 'completion', text: `Failed: ${error}`, data: { errorKind, usage: job.usage } } as const;
  transition(cycle, job, 'failed', { errorKind, error }, event);
}

export function cancel(cycle: Cycle, job: JobRow, reason?: string): void {
  const error = reason === undefined ? null : cutMiddle(reason, LIMITS.errorChars);
  transition(
    cycle,
    job,
    'cancelled',
    { error },
    { type: 'completion', text: error ? `Cancelled: ${error}` : 'Cancelled.' },
  );
}

export function applyVerdict(cycle: Cycle, job: JobRow, verdict: Verdict, fields: Partial<JobRow> = {}): void {
  if (verdict.status === 'done') finish(cycle, job);
  else if (verdict.status === 'failed') fail(cycle, job, verdict.errorKind, verdict.error);
  else if (verdict.status === 'scheduled') park(cycle, job, verdict.reason);
  else if (verdict.status === 'rate_limited') limit(cycle, job, verdict.errorKind, verdict.error, verdict.retryAt);
  else {
    const { reason, switchTo, spendsAttempt, unbinds } = verdict;
    enqueue(cycle, job, switchTo ? `${reason}\nFalling back to ${switchTo.model ?? switchTo.backend}.` : reason, {
      ...(switchTo && switchedTo(job, switchTo)),
      ...(unbinds && { boundTo: null }),
      ...(spendsAttempt && { spentAttempts: job.attempt }),
      ...fields,
    });
  }
}
