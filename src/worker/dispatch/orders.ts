// What runners are told to do, whether in a reply or by a push.

import { type Budget, stricter } from '../../protocol/budget.ts';
import type { Assignment, Lease, Orders } from '../../protocol/exchange.ts';
import type { Settings } from '../../protocol/plane-settings.ts';
import { tail } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { jobsOf } from '../jobs/book.ts';
import { HANDOVER_CHARS } from '../jobs/descendants.ts';
import { liveJobs } from '../jobs/live.ts';
import type { JobRow } from '../jobs/schema.ts';
import { settingsOf } from '../settings/store.ts';
import { talkOf } from '../talk/rules.ts';

export const isCurrentLease = (job: JobRow | undefined, lease: number, runner: string): boolean =>
  job?.status === 'running' && job.leases.length === lease && job.runnerName === runner;

export const budgetOf = (job: JobRow, { jobBudget }: Settings): Budget | null =>
  (job.errand?.feedback ?? job.errand?.mending)?.budget ?? stricter(job.payload.budget, jobBudget);

export function assignmentOf(job: JobRow, settings: Settings): Assignment {
  const { type, payload, backend, model, attempt, portable, sessionId, folder, checkpoint, parent } = job;
  const lease = job.leases.length;
  const { stored = 0, exchangeId, isForAttach } = job.leases.at(-1) ?? {};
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
    spent: job.usage,
    previous,
    parent,
    errand: job.errand ?? undefined,
    isForAttach,
    talk: talkOf(job, job.messages ?? []),
  };
}

export function stopOrder({ jobId, lease }: Lease, job: JobRow | undefined): NonNullable<Orders['stop']>[number] {
  const state = job?.status === 'running' ? 'running under a newer lease' : (job?.status ?? 'unknown to the plane');
  return { jobId, lease, reason: `The job is ${state}.` };
}

export const watchedOn = (runner: string, now: Pick<Cycle, 'memory' | 'switchboard'>): string[] =>
  [...liveJobs(now).runningOn(runner)].map(({ id }) => id).filter((id) => now.switchboard.isWatched(id));

/** Tells runners of the leases that the cycle has begun and ended. One that misses it catches up at its next exchange. */
export function pushOrders(cycle: Cycle): void {
  const { switchboard } = cycle;
  const pushes = new Map<string, Required<Pick<Orders, 'start' | 'stop'>>>();
  const ordersFor = (runner: string) => {
    const orders = pushes.get(runner) ?? { start: [], stop: [] };
    pushes.set(runner, orders);
    return orders;
  };
  for (const job of jobsOf(cycle).moved) {
    // A cycle can end one lease and begin the next, so the last two are of interest.
    for (const [place, { runner, closed }] of [...job.leases.entries()].slice(-2)) {
      const lease = place + 1;
      if (!isCurrentLease(job, lease, runner)) {
        if (!closed) ordersFor(runner).stop.push(stopOrder({ jobId: job.id, lease }, job));
      } else if (!fleetOf(cycle).exchanging.has(runner))
        ordersFor(runner).start.push(assignmentOf(job, settingsOf(cycle)));
    }
  }
  for (const [runner, orders] of pushes) {
    switchboard.push(runner, { ...orders, watched: watchedOn(runner, cycle) });
  }
}
