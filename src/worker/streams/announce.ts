// Tells runners and viewers what a turn has committed. Whoever misses it catches up from the state.

import type { Orders } from '../../protocol/exchange.ts';
import type { FleetNews } from '../../protocol/feed.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { assignmentOf, isCurrentLease, stopOrder, watchedOn } from '../dispatch/orders.ts';
import type { Turn } from '../engine/cycle.ts';
import type { Switchboard } from '../engine/switchboard.ts';
import { runnerRecord } from '../fleet/record.ts';
import { preview } from '../jobs/record.ts';
import { statusOf } from './feed.ts';

const NEWS_JOBS = 100;

export function announce(turn: Turn): void {
  const { switchboard } = turn;
  pushOrders(turn, switchboard);
  tellViewers(turn, switchboard);
  switchboard.tellDashboards(() => newsOf(turn));
  for (const { name, online } of turn.flipped) console.log(`[runner] ${name} is ${online ? 'online' : 'offline'}`);
}

function pushOrders(turn: Turn, switchboard: Switchboard): void {
  const pushes = new Map<string, Required<Pick<Orders, 'start' | 'stop'>>>();
  const ordersFor = (runner: string) => {
    const orders = pushes.get(runner) ?? { start: [], stop: [] };
    pushes.set(runner, orders);
    return orders;
  };
  for (const job of turn.moved) {
    // A turn can end one lease and begin the next, so the last two are of interest.
    for (const [place, { runner, closed }] of [...job.leases.entries()].slice(-2)) {
      const lease = place + 1;
      if (!isCurrentLease(job, lease, runner)) {
        if (!closed) ordersFor(runner).stop.push(stopOrder({ jobId: job.id, lease }, job));
      } else if (!turn.exchanging.has(runner)) ordersFor(runner).start.push(assignmentOf(job, turn.memory.settings));
    }
  }
  for (const [runner, orders] of pushes) {
    switchboard.push(runner, { ...orders, watched: watchedOn(runner, turn.memory, switchboard) });
  }
}

function tellViewers(turn: Turn, switchboard: Switchboard): void {
  const ids = new Map(turn.jobs.map((job) => [job.seq, job.id]));
  for (const { jobSeq, lease, chunks } of turn.blocks) {
    switchboard.tellViewers(ids.get(jobSeq) ?? '', { type: 'output', lease, chunks, isStored: true });
  }
  const staleOrFresh = [...turn.flipped].flatMap((runner) => [...turn.memory.runningOn(runner.name)]);
  for (const job of new Set([...turn.moved, ...staleOrFresh])) {
    if (!switchboard.isWatched(job.id)) continue;
    const record = turn.record(job);
    switchboard.tellViewers(
      job.id,
      isFinal(job.status) ? { type: 'end', job: record } : { type: 'status', status: statusOf(record) },
    );
  }
}

function newsOf(turn: Turn): FleetNews | undefined {
  const { memory, now, changedJobs } = turn;
  const isMany = changedJobs.length > NEWS_JOBS;
  // A runner that turns online or offline changes whether its jobs are stale.
  const topics = [...turn.topics, ...(isMany || turn.flipped.size > 0 ? ['jobs'] : [])];
  const busier = [...turn.moved].flatMap(({ runnerName }) => memory.runners.get(runnerName ?? '') ?? []);
  const runners = [...new Set([...turn.changedRunners, ...busier])].map((runner) =>
    runnerRecord(runner, memory.runningOn(runner.name).size),
  );
  if (changedJobs.length + runners.length + topics.length === 0) return undefined;
  return { type: 'news', now, jobs: isMany ? [] : changedJobs.map(turn.record).map(preview), runners, topics };
}
