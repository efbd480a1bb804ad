import { EXCHANGE_VERSION, type Exchange, type Outcome, type Reply, type Report } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutEnd, cutMiddle } from '../../protocol/text.ts';
import type { Turn } from '../engine/cycle.ts';
import { checkIn } from '../fleet/commands.ts';
import { keepReserve, passTrial } from '../fleet/holds.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { changeLease, storeChunks } from '../jobs/output.ts';
import type { JobRow } from '../jobs/schema.ts';
import { savePatch } from '../jobs/store.ts';
import { applyVerdict } from '../jobs/transitions.ts';
import { readRunReports } from '../runs/exchange.ts';
import { countUsage } from '../usage/spending.ts';
import { aftermath } from './aftermath.ts';
import { assignmentOf, budgetOf, isCurrentLease, stopOrder, watchedOn } from './orders.ts';

const WARNING_CHARS = 1000;

export async function exchange(turn: Turn, message: Exchange): Promise<Reply> {
  const { switchboard, memory } = turn;
  const leases = [...message.holding, ...message.reports];
  const jobs = await turn.findJobs([...new Set(leases.map(({ jobId }) => jobId))]);
  const runReports = message.runs && (await readRunReports(turn, message.runner, message.runs));
  const runner = checkIn(turn, message);
  turn.exchanging.add(runner.name);
  runReports?.accept();

  const reply: Reply = {
    type: 'reply',
    replyTo: message.id,
    version: EXCHANGE_VERSION,
    now: turn.now,
    heartbeatSeconds: turn.variables.BIFROST_HEARTBEAT_SECONDS,
    leaseSeconds: turn.variables.BIFROST_LEASE_SECONDS,
    nextWorkAt: null,
    acks: message.reports.map((report) => acceptReport(turn, runner, jobs.get(report.jobId), report, message.id)),
  };

  // The orders wait for the end of the turn, so that they include the jobs that it dispatches.
  turn.afterCommit(() => {
    const mentioned = new Set(leases.map(({ jobId, lease }) => `${jobId}.${lease}`));
    const closed = new Set(reply.acks.filter((ack) => ack.closed).map(({ jobId, lease }) => `${jobId}.${lease}`));
    reply.start = [...turn.memory.runningOn(runner.name)]
      .filter((job) => !mentioned.has(`${job.id}.${job.leases.length}`))
      .map((job) => assignmentOf(job, memory.settings));
    const times = [memory.dueAt.jobs, memory.dueAt.schedules, memory.dueAt.runs].filter((at) => at !== null);
    reply.nextWorkAt = times.length > 0 ? Math.min(...times) : null;
    reply.stop = message.holding
      .filter(
        ({ jobId, lease }) => !closed.has(`${jobId}.${lease}`) && !isCurrentLease(jobs.get(jobId), lease, runner.name),
      )
      .map((held) => stopOrder(held, jobs.get(held.jobId)));
    reply.runs = runReports?.orders();
    reply.watched = watchedOn(runner.name, turn.memory, switchboard);
    switchboard.flushed(message.reports.map(({ jobId }) => jobId));
  });
  return reply;
}

function acceptReport(
  turn: Turn,
  runner: RunnerRow,
  job: JobRow | undefined,
  report: Report,
  exchangeId: number,
): Reply['acks'][number] {
  const { jobId, lease, chunks = [], outcome } = report;
  const before = job?.leases[lease - 1];
  // Acknowledging a lease that the plane does not know lets the runner drop it.
  if (!job || before?.runner !== runner.name) {
    return { jobId, lease, stored: chunks.at(-1)?.seq ?? 0, closed: outcome !== undefined };
  }
  if (!before.closed) {
    storeChunks(turn, job, lease, chunks);
    const isCurrent = isCurrentLease(job, lease, runner.name);
    if (isCurrent && (outcome || exchangeId >= (before.exchangeId ?? 0))) noteProgress(turn, job, report, exchangeId);
    if (report.quota) keepReserve(turn, runner, before.backend, report.quota);
    // A job that was stopped still has its branch to show.
    if (lease === job.leases.length) keepWork(turn, job, report);
    if (outcome) {
      changeLease(turn, job, lease, { closed: true, costUsd: outcome.usage?.costUsd ?? undefined });
      // Tokens were spent even if the lease had been lost.
      if (outcome.usage) countUsage(turn, job, before, outcome.usage);
      if (isCurrent) settle(turn, runner, job, outcome);
    }
  }
  const { stored, closed = false } = job.leases[lease - 1] ?? before;
  return { jobId, lease, stored, closed };
}

function noteProgress(turn: Turn, job: JobRow, report: Report, exchangeId: number): void {
  const { sessionId, folder, checkpoint, answered } = report;
  turn.change(job, { sessionId, folder, checkpoint });
  if (sessionId !== undefined || checkpoint) changeLease(turn, job, report.lease, { exchangeId });
  if (answered) {
    passTrial(turn, job);
    if (!job.leases.at(-1)?.answered) changeLease(turn, job, report.lease, { answered });
  }
}

function keepWork(turn: Turn, job: JobRow, { work, outcome }: Report): void {
  turn.change(job, {
    work: work && { ...job.work, ...work },
    lastMessage: outcome?.lastMessage ? cutMiddle(outcome.lastMessage, LIMITS.messageChars) : undefined,
  });
  if (outcome?.patch !== undefined) turn.write(...savePatch(turn.db, job.seq, outcome.patch));
}

function settle(turn: Turn, runner: RunnerRow, job: JobRow, outcome: Outcome): void {
  if (outcome.result === 'done') passTrial(turn, job);
  const { verdict, holds, strike } = aftermath(outcome, {
    job,
    runner,
    runners: turn.memory.allRunners,
    now: turn.now,
    firstWaitSeconds: turn.variables.BIFROST_BACKOFF_SECONDS,
    jitter: Math.random(),
    budget: budgetOf(job, turn.memory.settings),
  });
  if (holds) turn.changeRunner(runner, { holds });
  const added = outcome.warnings?.map((warning) => cutEnd(warning, WARNING_CHARS)) ?? [];
  turn.change(job, {
    strikes: strike && job.strikes + 1,
    exitCode: verdict.status === 'done' || verdict.status === 'failed' ? outcome.exitCode : undefined,
    warnings: added.length > 0 ? [...new Set([...job.warnings, ...added])].slice(0, LIMITS.warnings) : undefined,
  });
  applyVerdict(turn, job, verdict);
}
