import type { Exchange, Orders } from '../../protocol/exchange.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { ExchangeShare } from '../engine/feature.ts';
import { liveJobs } from '../jobs/live.ts';
import type { JobRow } from '../jobs/schema.ts';
import { talkOf, unheardOf } from './rules.ts';

function ordersFor(jobs: Iterable<JobRow>): Orders {
  const talk = [...jobs].flatMap((job) => {
    const untold = talkOf(job, unheardOf(job));
    return untold ? { jobId: job.id, lease: job.leases.length, ...untold } : [];
  });
  return talk.length > 0 ? { talk } : {};
}

export const exchangeTalk = async (cycle: Cycle, { runner }: Exchange): Promise<ExchangeShare> => ({
  accept() {},
  orders: () => ordersFor(liveJobs(cycle).runningOn(runner)),
});

/** A runner that misses the push catches up at its next exchange. */
export function pushTalk(cycle: Cycle, job: JobRow): void {
  cycle.afterCommit(() => {
    if (job.status === 'running' && job.runnerName) cycle.switchboard.push(job.runnerName, ordersFor([job]));
  });
}
