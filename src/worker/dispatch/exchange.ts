import { EXCHANGE_VERSION, type Exchange, type JobUpdate, type Outcome, type Reply } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutEnd, cutMiddle } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { keepArtifacts } from '../files/uses.ts';
import { fleetOf } from '../fleet/book.ts';
import { checkIn } from '../fleet/commands.ts';
import { keepReserve, passTrial } from '../fleet/holds.ts';
import { nextWorkAt, quietSeconds } from '../fleet/quiet.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { jobsOf } from '../jobs/book.ts';
import { liveJobs } from '../jobs/live.ts';
import { changeLease, storeChunks } from '../jobs/output.ts';
import type { JobRow } from '../jobs/schema.ts';
import { savePatch } from '../jobs/store.ts';
import { applyVerdict } from '../jobs/transitions.ts';
import { settingsOf } from '../settings/store.ts';
import { noteHeard } from '../talk/messages.ts';
import { noteQuestion } from '../talk/questions.ts';
import { untoldOf } from '../talk/rules.ts';
import { countUsage } from '../usage/spending.ts';
import { aftermath } from './aftermath.ts';
import { followAttached } from './attached.ts';
import { assignmentOf, budgetOf, isCurrentLease, stopOrder, watchedOn } from './orders.ts';

const WARNING_CHARS = 1000;

export async function exchange(cycle: Cycle, message: Exchange): Promise<Reply> {
  const { switchboard, loop } = cycle;
  const leases = [...message.holding, ...message.reports];
  const named = [...leases, ...(message.attached ?? [])].map(({ jobId }) => jobId);
  const jobs = await jobsOf(cycle).findAll([...new Set(named)]);
  const shares = await Promise.all(loop.features.map((feature) => feature.exchange?.(cycle, message)));
  const runner = checkIn(cycle, message);
  fleetOf(cycle).exchanging.add(runner.name);
  for (const share of shares) share?.accept();

  const reply: Reply = {
    type: 'reply',
    replyTo: message.id,
    version: EXCHANGE_VERSION,
    now: cycle.now,
    heartbeatSeconds: cycle.variables.BIFROST_HEARTBEAT_SECONDS,
    leaseSeconds: cycle.variables.BIFROST_LEASE_SECONDS,
    quietSeconds: runner.isQuiet ? quietSeconds(cycle.variables) : undefined,
    nextWorkAt: null,
    acks: message.reports.map((update) => acceptUpdate(cycle, runner, jobs.get(update.jobId), update, message.id)),
  };
  followAttached(cycle, runner, message);

  // The orders wait for the end of the cycle, so that they include the jobs that it dispatches.
  cycle.afterCommit(() => {
    const mentioned = new Set(leases.map(({ jobId, lease }) => `${jobId}.${lease}`));
    const closed = new Set(reply.acks.filter((ack) => ack.closed).map(({ jobId, lease }) => `${jobId}.${lease}`));
    reply.start = [...liveJobs(cycle).runningOn(runner.name)]
      .filter((job) => !mentioned.has(`${job.id}.${job.leases.length}`))
      .map((job) => assignmentOf(job, settingsOf(cycle)));
    reply.nextWorkAt = nextWorkAt(cycle);
    reply.stop = message.holding
      .filter(
        ({ jobId, lease }) => !closed.has(`${jobId}.${lease}`) && !isCurrentLease(jobs.get(jobId), lease, runner.name),
      )
      .map((held) => stopOrder(held, jobs.get(held.jobId)));
    for (const share of shares) Object.assign(reply, share?.orders());
    reply.watched = watchedOn(runner.name, cycle);
    reply.looks = switchboard.looks.askedOf(runner.name);
    switchboard.flushed(message.reports.map(({ jobId }) => jobId));
  });
  return reply;
}

function acceptUpdate(
  cycle: Cycle,
  runner: RunnerRow,
  job: JobRow | undefined,
  update: JobUpdate,
  exchangeId: number,
): Reply['acks'][number] {
  const { jobId, lease, chunks = [], outcome } = update;
  const before = job?.leases[lease - 1];
  // Acknowledging a lease that the plane does not know lets the runner drop it.
  if (!job || before?.runner !== runner.name) {
    return { jobId, lease, stored: chunks.at(-1)?.seq ?? 0, closed: outcome !== undefined };
  }
  if (!before.closed) {
    storeChunks(cycle, job, lease, chunks);
    const isCurrent = isCurrentLease(job, lease, runner.name);
    if (isCurrent && (outcome || exchangeId >= (before.exchangeId ?? 0))) noteProgress(cycle, job, update, exchangeId);
    // The session has them even if the lease has been lost, unless the job has left that session behind.
    if (update.heard && job.runnerName === runner.name) noteHeard(cycle, job, update.heard);
    if (update.quota) keepReserve(cycle, runner, before.backend, update.quota);
    // A job that was stopped still has its branch to show.
    if (lease === job.leases.length) keepWork(cycle, job, update);
    if (outcome) {
      changeLease(cycle, job, lease, { closed: true });
      // Tokens were spent even if the lease had been lost.
      if (outcome.usage) countUsage(cycle, job, before, outcome.usage);
      if (isCurrent) settle(cycle, runner, job, outcome);
    }
  }
  const { stored, closed = false } = job.leases[lease - 1] ?? before;
  return { jobId, lease, stored, closed };
}

function noteProgress(cycle: Cycle, job: JobRow, update: JobUpdate, exchangeId: number): void {
  const { sessionId, folder, checkpoint, answered, question } = update;
  jobsOf(cycle).change(job, { sessionId, folder, checkpoint });
  if (question !== undefined) noteQuestion(cycle, job, question);
  if (sessionId !== undefined || checkpoint || question !== undefined)
    changeLease(cycle, job, update.lease, { exchangeId });
  if (answered) {
    passTrial(cycle, job);
    if (!job.leases.at(-1)?.answered) changeLease(cycle, job, update.lease, { answered });
  }
}

function keepWork(cycle: Cycle, job: JobRow, { work, outcome }: JobUpdate): void {
  jobsOf(cycle).change(job, {
    work: work && { ...job.work, ...work },
    lastMessage: outcome?.lastMessage ? cutMiddle(outcome.lastMessage, LIMITS.messageChars) : undefined,
  });
  if (work?.artifacts) keepArtifacts(cycle, job, work.artifacts);
  if (outcome?.patch !== undefined) cycle.write(...savePatch(cycle.db, job.seq, outcome.patch));
}

function settle(cycle: Cycle, runner: RunnerRow, job: JobRow, outcome: Outcome): void {
  if (outcome.result === 'done') passTrial(cycle, job);
  const { verdict, holds, strike } = aftermath(outcome, {
    job,
    runner,
    runners: fleetOf(cycle).all,
    now: cycle.now,
    firstWaitSeconds: cycle.variables.BIFROST_BACKOFF_SECONDS,
    jitter: Math.random(),
    budget: budgetOf(job, settingsOf(cycle)),
  });
  const untold = outcome.result === 'done' && untoldOf(job);
  if (untold) changeLease(cycle, job, job.leases.length, { untold });
  if (holds) fleetOf(cycle).change(runner, { holds });
  const added = outcome.warnings?.map((warning) => cutEnd(warning, WARNING_CHARS)) ?? [];
  jobsOf(cycle).change(job, {
    strikes: strike && job.strikes + 1,
    exitCode: verdict.status === 'done' || verdict.status === 'failed' ? outcome.exitCode : undefined,
    warnings: added.length > 0 ? [...new Set([...job.warnings, ...added])].slice(0, LIMITS.warnings) : undefined,
  });
  applyVerdict(cycle, job, verdict);
}
