// What runners are told to do, whether in a reply or by a push.
import { type Budget, stricter } from '../../protocol/budget.ts';
import type { Assignment, Lease, Orders } from '../../protocol/exchange.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import { tail } from '../../protocol/text.ts';
import type { Memory } from '../engine/memory.ts';
import type { Switchboard } from '../engine/switchboard.ts';
import { HANDOVER_CHARS } from '../jobs/descendants.ts';
import type { JobRow } from '../jobs/schema.ts';
import { spentBy } from './gates.ts';

export const isCurrentLease = (job: JobRow | undefined, lease: number, runner: string): boolean =>
  job?.status === 'running' && job.leases.length === lease && job.runnerName === runner;

export const budgetOf = (job: JobRow, { jobBudget }: Settings): Budget | null =>
  stricter(job.payload.budget, jobBudget);

export function assignmentOf(job: JobRow, settings: Settings): Assignment {
  const { type, payload, backend, model, attempt, portable, sessionId, folder, checkpoint, parent } = job;
  const lease = job.leases.length;
  const { stored = 0, exchangeId } = job.leases.at(-1) ?? {};
  const previous =
    lease > 1 ? { reason: job.interruption ?? '', output: tail(job.output ?? '', HANDOVER_CHARS) } : null;
  return {
    jobId: job.id,
    lease,
    type,
    payload,
    backend,
    model,
    attempt,
    portable,
    sessionId,
    folder,
    checkpoint,
    hasRun: stored > 0 || exchangeId !== undefined,
    title: job.title,
    work: job.work ?? {},
    inputs: job.inputs,
    budget: budgetOf(job, settings),
    spent: spentBy(job),
    previous,
    parent,
  };
}

export function stopOrder({ jobId, lease }: Lease, job: JobRow | undefined): NonNullable<Orders['stop']>[number] {
  const state = job?.status === 'running' ? 'running under a newer lease' : (job?.status ?? 'unknown to the plane');
  return { jobId, lease, reason: `The job is ${state}.` };
}

export const watchedOn = (runner: string, memory: Memory, switchboard: Switchboard): string[] =>
  [...memory.runningOn(runner)].map(({ id }) => id).filter((id) => switchboard.isWatched(id));
