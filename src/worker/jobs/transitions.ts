// Every change of a job's status, whether a route, a runner or a timer asks for it, is one of these.

import type { JobEvent } from '../../protocol/history.ts';
import { canBecome, type ErrorKind, isFinal, type JobStatus, TRANSITIONS } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Problem, problem } from '../../protocol/problem.ts';
import { cutEnd, cutMiddle, shortId } from '../../protocol/text.ts';
import type { Verdict } from '../dispatch/aftermath.ts';
import { folderToLock } from '../dispatch/gates.ts';
import { needsOf } from '../dispatch/needs.ts';
import { rankOf } from '../dispatch/placement.ts';
import type { Turn } from '../engine/cycle.ts';
import { endTrial } from '../fleet/holds.ts';
import { covers } from '../fleet/rules.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { iso } from '../time.ts';
import { tellProgress } from './progress.ts';
import type { Choice, JobRow } from './schema.ts';

const EVENT_CHARS = 2000;

export function illegalTransition(job: JobRow, to: JobStatus): Problem {
  const id = shortId(job.id);
  const options = isFinal(job.status)
    ? `That is final. For a new job, run: bifrost retry ${id}`
    : `It can become ${TRANSITIONS[job.status].join(', ')}.`;
  const on = job.status === 'running' ? ` on ${job.runnerName}` : '';
  return problem(
    'illegal_transition',
    `The status of job ${id} is ${job.status}${on}, so it cannot become ${to}. ${options}`,
  );
}

/** The queue that a job in this state waits in. */
export const queueOf = (job: JobRow): string | null => (job.status === 'pending' ? JSON.stringify(needsOf(job)) : null);

/** A job has its folder for as long as it is bound to the runner. */
export function updateLock(turn: Turn, job: JobRow): void {
  if (job.boundTo === null) turn.change(job, { lockedFolder: null });
  if (job.lockedFolder === null) turn.memory.locks.delete(job.id);
  else turn.memory.locks.set(job.id, { id: job.id, boundTo: job.boundTo, lockedFolder: job.lockedFolder });
}

function transition(
  turn: Turn,
  job: JobRow,
  status: JobStatus,
  fields: Partial<JobRow>,
  event: Pick<JobEvent, 'type' | 'text'> & Partial<Pick<JobEvent, 'data'>>,
): void {
  if (!canBecome(job.status, status)) throw illegalTransition(job, status);
  if (job.status === 'running') {
    turn.memory.removeRunning(turn.adopt(job));
    endTrial(turn, job);
    tellProgress(turn, job);
  }
  const ending = isFinal(status) && { completedAt: turn.now, boundTo: null, checkpoint: null };
  turn.change(job, { wakeAt: null, retryAt: null, error: null, errorKind: null, ...fields, ...ending, status });
  if (job.awaiting.length > 0) turn.change(job, { awaiting: [] });
  turn.change(job, { queue: queueOf(job), rank: status === 'pending' ? rankOf(job) : undefined });
  turn.appendEvent(job, event.type, cutEnd(event.text, EVENT_CHARS), event.data);
  turn.moved.add(job);
  turn.dueBy('jobs', job.wakeAt);
  if (ending) turn.ended.push(job);
  updateLock(turn, job);
  if (status === 'running') turn.memory.addRunning(job);
}

/** A session belongs to one CLI, so it stays behind when the job goes to another. */
const switchedTo = (job: JobRow, choice: Choice): Partial<JobRow> =>
  choice.backend === job.backend ? choice : { ...choice, sessionId: null, strikes: 0 };

export function start(turn: Turn, job: JobRow, runner: RunnerRow, choice: Choice): void {
  const { name } = runner;
  const attempt = job.spentAttempts + 1;
  const leases = [...job.leases, { runner: name, ...choice, stored: 0 }];
  const hasMoved = job.runnerName !== null && job.runnerName !== name;
  transition(
    turn,
    job,
    'running',
    {
      ...switchedTo(job, choice),
      ...(hasMoved && { sessionId: null, folder: null }),
      runnerName: name,
      boundTo: name,
      lockedFolder: folderToLock(needsOf(job), runner),
      attempt,
      leases,
      startedAt: job.startedAt ?? turn.now,
    },
    {
      type: 'start',
      text: `Started on ${name} with ${choice.backend}${choice.model ? ` (${choice.model})` : ''}, attempt ${attempt}.`,
      data: { runner: name, ...choice, attempt, lease: leases.length },
    },
  );
  if (runner.holds.some((hold) => covers(hold, choice))) {
    const holds = runner.holds.map((hold) => (covers(hold, choice) ? { ...hold, trialJobId: job.id } : hold));
    turn.changeRunner(runner, { holds });
  }
}

/** Makes a job pending. If it was running, the next lease is told `reason`. */
export function enqueue(turn: Turn, job: JobRow, reason: string, fields: Partial<JobRow> = {}): void {
  const interruption = job.status === 'running' ? cutEnd(reason, EVENT_CHARS) : undefined;
  transition(turn, job, 'pending', { interruption, ...fields }, { type: 'queued', text: reason });
}

export function postpone(turn: Turn, job: JobRow, until: number, reason: string): void {
  const fields = { wakeAt: until, retryAt: until, interruption: cutEnd(reason, EVENT_CHARS) };
  transition(turn, job, 'scheduled', fields, { type: 'queued', text: `${reason} It goes on at ${iso(until)}.` });
}

export function limit(turn: Turn, job: JobRow, errorKind: ErrorKind, message: string, retryAt: number): void {
  const error = cutMiddle(message, LIMITS.errorChars);
  transition(
    turn,
    job,
    'rate_limited',
    { errorKind, error, retryAt, wakeAt: job.autoRetry ? retryAt : null, interruption: cutEnd(error, EVENT_CHARS) },
    { type: 'rate_limited', text: error, data: { errorKind, retryAt: iso(retryAt) } },
  );
}

export function finish(turn: Turn, job: JobRow): void {
  transition(turn, job, 'done', {}, { type: 'completion', text: 'Done.', data: { usage: job.usage } });
}

export function fail(turn: Turn, job: JobRow, errorKind: ErrorKind, message: string): void {
  const error = cutMiddle(message, LIMITS.errorChars);
  const event = { type: 'completion', text: `Failed: ${error}`, data: { errorKind, usage: job.usage } } as const;
  transition(turn, job, 'failed', { errorKind, error }, event);
}

export function cancel(turn: Turn, job: JobRow, reason?: string): void {
  const error = reason === undefined ? null : cutMiddle(reason, LIMITS.errorChars);
  transition(
    turn,
    job,
    'cancelled',
    { error },
    { type: 'completion', text: error ? `Cancelled: ${error}` : 'Cancelled.' },
  );
}

export function applyVerdict(turn: Turn, job: JobRow, verdict: Verdict, fields: Partial<JobRow> = {}): void {
  if (verdict.status === 'done') finish(turn, job);
  else if (verdict.status === 'failed') fail(turn, job, verdict.errorKind, verdict.error);
  else if (verdict.status === 'rate_limited') limit(turn, job, verdict.errorKind, verdict.error, verdict.retryAt);
  else {
    const { reason, switchTo, spendsAttempt, unbinds } = verdict;
    enqueue(turn, job, switchTo ? `${reason}\nFalling back to ${switchTo.model ?? switchTo.backend}.` : reason, {
      ...(switchTo && switchedTo(job, switchTo)),
      ...(unbinds && { boundTo: null }),
      ...(spendsAttempt && { spentAttempts: job.attempt }),
      ...fields,
    });
  }
}
