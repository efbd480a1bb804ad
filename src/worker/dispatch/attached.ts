// A person can take a job over on its runner's machine. Only the runner knows who has, and says so in each exchange.
import type { Exchange } from '../../protocol/exchange.ts';
import { isFinal } from '../../protocol/job-status.ts';
import type { Cycle } from '../engine/cycle.ts';
import { endTrial } from '../fleet/holds.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { jobsOf } from '../jobs/book.ts';
import { liveJobs } from '../jobs/live.ts';
import { changeLease } from '../jobs/output.ts';
import { attachedBy } from '../jobs/record.ts';
import type { JobRow } from '../jobs/schema.ts';
import { enqueue, start } from '../jobs/transitions.ts';

/** No agent runs under this lease, so it waits for no slot, limit or answer. An open question is the person's now. */
function startForAttach(cycle: Cycle, job: JobRow, runner: RunnerRow, by: string): void {
  if (job.status !== 'pending') enqueue(cycle, job, `${by} takes it over.`);
  start(cycle, job, runner, { backend: job.backend, model: job.model });
  endTrial(cycle, job);
  changeLease(cycle, job, job.leases.length, { isForAttach: true });
}

export function followAttached(cycle: Cycle, runner: RunnerRow, { attached = [] }: Exchange): void {
  for (const { jobId, by } of attached) {
    const job = jobsOf(cycle).known(jobId);
    const isWaitingHere = job?.boundTo === runner.name && job.status !== 'running' && !isFinal(job.status);
    if (isWaitingHere && !runner.profile.unavailable) startForAttach(cycle, job, runner, by);
  }
  for (const job of liveJobs(cycle).runningOn(runner.name)) {
    const claim = attached.find(({ jobId }) => jobId === job.id);
    // Until then the agent may still be stopping.
    const by = claim && (claim.isInside || job.leases.at(-1)?.isForAttach) ? claim.by : null;
    if (by === attachedBy(job)) continue;
    changeLease(cycle, job, job.leases.length, { attachedBy: by ?? undefined });
    if (by) jobsOf(cycle).appendEvent(job, 'progress', `${by} has attached, and the agent is paused.`, {}, by);
  }
}
