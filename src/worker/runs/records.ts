// Runs and their steps as the API shows them.

import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import {
  isLive,
  type Run,
  type RunDetail,
  type RunVerdict,
  type Task,
  type TaskDetail,
} from '../../protocol/runs/api.ts';
import { cutMiddle, shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import { readSituation } from '../dispatch/situation.ts';
import type { RouteContext } from '../http/route.ts';
import { recordOf } from '../jobs/access.ts';
import type { JobRow } from '../jobs/schema.ts';
import { jobsWithIds } from '../jobs/store.ts';
import { LogCursor } from '../streams/log-cursor.ts';
import { iso, isoOrNull } from '../time.ts';
import { damageAt, driftOf, foldJournal, RESTORE, runEventRecord, strayEvent } from './chain.ts';
import type { RunRow, StepRow } from './schema.ts';
import { allSteps, eventsAt, findRun, firstPendingSteps, journalPage, runsWithIds, wholeJournal } from './store.ts';
import { whyRun } from './why.ts';

const WAITING_SHOWN = 20;

export async function readableRun({
  db,
  caller: { runner },
  params,
}: RouteContext & { params: { id: string } }): Promise<RunRow> {
  const run = await findRun(db, params.id);
  if (runner === null || run.runnerName === runner) return run;
  throw problem('forbidden', `Run ${shortId(run.id)} is not for the runner "${runner}", whose token this is.`);
}

export const runRecord = (run: RunRow): Run => ({
  runId: run.id,
  processId: run.processId,
  state: run.state,
  entry: run.entry,
  exportName: run.exportName,
  folder: run.folder,
  runnerName: run.runnerName,
  iteration: run.iteration,
  paused: run.paused,
  steps: run.steps,
  pendingSteps: run.pendingSteps,
  error: run.error,
  eventCount: run.eventCount,
  createdAt: iso(run.createdAt),
  updatedAt: iso(run.updatedAt),
  completedAt: isoOrNull(run.completedAt),
});

export const taskRecord = (step: StepRow): Task => ({
  effectId: step.id,
  key: step.key,
  kind: step.kind,
  status: step.status,
  title: step.title,
  jobId: step.jobId,
  wakeAt: isoOrNull(step.wakeAt),
  attempt: step.attempt,
  error: step.error,
  requestedAt: iso(step.requestedAt),
  resolvedAt: isoOrNull(step.resolvedAt),
});

export async function runDetail(context: RouteContext, run: RunRow): Promise<RunDetail> {
  const { db } = context;
  const [rows, pending, situation] = await Promise.all([
    eventsAt(db, [
      [run.id, 1],
      [run.id, run.endSeq],
    ]),
    isLive(run.state) ? firstPendingSteps(db, run.id, WAITING_SHOWN) : [],
    readSituation(context),
  ]);
  const jobIds = pending.flatMap(({ jobId }) => jobId ?? []);
  const jobs = jobIds.length > 0 ? await jobsWithIds(db, jobIds) : [];
  const events = rows.map(runEventRecord);
  const completed = events.find((event) => event.type === 'RUN_COMPLETED');
  return {
    ...runRecord(run),
    inputs: events.find((event) => event.type === 'RUN_CREATED')?.data.inputs ?? null,
    output: completed?.data.output ?? null,
    completionProof: completed?.hash ?? null,
    waitingOn: pending.map(taskRecord),
    why: whyRun(run, pending, jobs, situation),
  };
}

async function stderrOf(db: Database, job: JobRow): Promise<string> {
  const pieces: string[] = [];
  for await (const block of new LogCursor().stored(db, job)) {
    for (const { output } of block) if (output.type === 'stderr') pieces.push(output.text);
  }
  return cutMiddle(pieces.join(''), LIMITS.outputChars);
}

export async function taskDetail({ db }: RouteContext, step: StepRow): Promise<TaskDetail> {
  const [rows, [job]] = await Promise.all([
    eventsAt(db, [
      [step.runId, step.requestSeq],
      [step.runId, step.resultSeq],
    ]),
    step.jobId ? jobsWithIds(db, [step.jobId]) : [],
  ]);
  const events = rows.map(runEventRecord);
  const request = events.find((event) => event.type === 'EFFECT_REQUESTED')?.data;
  const result = events.find((event) => event.type === 'EFFECT_RESOLVED')?.data;
  return {
    ...taskRecord(step),
    definition: { ...request, ...(job && { type: job.type, payload: job.payload }) },
    inputs: job?.payload ?? request?.inputs ?? null,
    stdout: job?.output ?? '',
    stderr: job ? await stderrOf(db, job) : '',
    result: result
      ? {
          status: result.status === 'ok' ? 'ok' : 'error',
          value: result.value ?? null,
          output: job?.lastMessage ?? job?.output ?? null,
          error: result.error ?? null,
          exitCode: job?.exitCode ?? null,
        }
      : null,
    job: job ? await recordOf(db, job) : null,
  };
}

export async function verifyRun(db: Database, found: RunRow): Promise<RunVerdict> {
  const runId = found.id;
  // A live run moves on meanwhile, so its state is read at one instant, and the journal up to that instant.
  const [[stored], steps] = await db.batch([runsWithIds(db, [runId]), allSteps(db, runId)]);
  const { run = found, lastSeq = 0 } = stored ?? {};
  const folded = await foldJournal(run, wholeJournal(db, runId), run.eventCount);
  const verdict = { runId, ok: false, events: run.eventCount, firstBadEvent: null };
  if ('problem' in folded) {
    return { ...verdict, events: folded.seq - 1, firstBadEvent: folded.seq, problem: folded.problem, fix: RESTORE };
  }
  const rebuild = `Write the state afresh from the journal: bifrost run:rebuild ${shortId(runId)}`;
  const [stray] =
    lastSeq > run.eventCount ? (await journalPage(db, runId, { cursor: run.eventCount, limit: 1 })).rows : [];
  if (stray) {
    const isForeign = await damageAt(stray, { seq: run.eventCount, hash: run.headHash });
    const fix = isForeign ? 'It is no part of the chain. Delete its row from the table run_events.' : rebuild;
    return { ...verdict, firstBadEvent: stray.seq, problem: strayEvent(stray.seq).problem, fix };
  }
  const drift = driftOf(folded, run, steps);
  return { ...verdict, ok: !drift, problem: drift ?? null, fix: drift ? rebuild : null };
}
