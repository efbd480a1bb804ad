// Runs and their steps as the API shows them.

import type { Why } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import {
  isLive,
  type ListedRun,
  needsPerson,
  type Run,
  type RunDetail,
  type Task,
  type TaskDetail,
} from '../../protocol/runs/api.ts';
import { cutMiddle, shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import { readSituation } from '../dispatch/situation.ts';
import type { Situation } from '../dispatch/why.ts';
import type { RouteContext } from '../http/route.ts';
import { recordOf } from '../jobs/access.ts';
import { jobsWithoutTexts } from '../jobs/list.ts';
import type { JobRow } from '../jobs/schema.ts';
import { jobsWithIds } from '../jobs/store.ts';
import { LogCursor } from '../streams/log-cursor.ts';
import { iso, isoOrNull } from '../time.ts';
import { runEventRecord } from './journal.ts';
import type { RunRow, StepRow } from './schema.ts';
import { eventsAt, findRun, firstPendingSteps, stepCounts, stepHistory } from './store.ts';
import { whyRun, whyStep } from './why.ts';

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

const runRecord = (run: RunRow, why: Why): Run & { why: Why } => ({
  runId: run.id,
  processId: run.processId,
  state: run.state,
  entry: run.entry,
  exportName: run.exportName,
  folder: run.folder,
  runnerName: run.runnerName,
  createdBy: run.createdBy,
  iteration: run.iteration,
  paused: run.paused,
  steps: run.steps,
  pendingSteps: run.pendingSteps,
  error: run.error,
  eventCount: run.eventCount,
  createdAt: iso(run.createdAt),
  updatedAt: iso(run.updatedAt),
  completedAt: isoOrNull(run.completedAt),
  needsPerson: needsPerson(why),
  why,
});

export const taskRecord = (step: StepRow): Task => ({
  effectId: step.id,
  key: step.key,
  kind: step.kind,
  status: step.status,
  title: step.title,
  jobId: step.jobId,
  wakeAt: step.kind === 'sleep' ? isoOrNull(step.wakeAt) : null,
  returnsRejection: step.returnsRejection || undefined,
  attempt: step.attempt,
  error: step.error,
  requestedAt: iso(step.requestedAt),
  resolvedAt: isoOrNull(step.resolvedAt),
});

/** A pending step comes with its job's status and its reason. */
export async function explainedTasks(context: RouteContext, steps: StepRow[], known?: Situation): Promise<Task[]> {
  const pending = steps.filter(({ status }) => status === 'pending');
  if (pending.length === 0) return steps.map(taskRecord);
  const [rows, situation] = await Promise.all([
    jobsWithoutTexts(
      context.db,
      pending.flatMap(({ jobId }) => jobId ?? []),
    ),
    known ?? readSituation(context),
  ]);
  const jobs = new Map(rows.map((job) => [job.id, job]));
  return steps.map((step) => {
    if (step.status !== 'pending') return taskRecord(step);
    const job = jobs.get(step.jobId ?? '');
    const why = whyStep(step, job, situation);
    return { ...taskRecord(step), jobStatus: job?.status, why, needsPerson: needsPerson(why) };
  });
}

/** Gives a function that tells of each of the runs what it waits on, and why it is in its state. */
async function explainer(context: RouteContext, runs: RunRow[]) {
  const liveIds = runs.filter(({ state }) => isLive(state)).map(({ id }) => id);
  const [steps, situation] = await Promise.all([
    firstPendingSteps(context.db, liveIds, WAITING_SHOWN),
    readSituation(context),
  ]);
  const tasks = await explainedTasks(context, steps, situation);
  return (run: RunRow) => {
    const waitingOn = tasks.filter((_, place) => steps[place]?.runId === run.id);
    return {
      waitingOn,
      record: runRecord(
        run,
        whyRun(
          run,
          waitingOn.flatMap(({ why }) => why ?? []),
          situation,
        ),
      ),
    };
  };
}

export async function listedRuns(context: RouteContext, runs: RunRow[]): Promise<ListedRun[]> {
  const [explain, counts] = await Promise.all([
    explainer(context, runs),
    stepCounts(
      context.db,
      runs.map(({ id }) => id),
    ),
  ]);
  return runs.map((run) => {
    const own = counts.filter(({ runId }) => runId === run.id).map(({ status, steps }) => [status, steps]);
    const none = { pending: 0, completed: 0, failed: 0, cancelled: 0 };
    return { ...explain(run).record, stepCounts: { ...none, ...Object.fromEntries(own) } };
  });
}

export async function runDetail(context: RouteContext, run: RunRow): Promise<RunDetail> {
  const [rows, explain] = await Promise.all([
    eventsAt(context.db, [
      [run.id, 1],
      [run.id, run.endSeq],
    ]),
    explainer(context, [run]),
  ]);
  const { record, waitingOn } = explain(run);
  const events = rows.map(runEventRecord);
  const completed = events.find((event) => event.type === 'RUN_COMPLETED');
  return {
    ...record,
    inputs: events.find((event) => event.type === 'RUN_CREATED')?.data.inputs ?? null,
    output: completed?.data.output ?? null,
    completionProof: completed?.hash ?? null,
    waitingOn,
  };
}

async function stderrOf(db: Database, job: JobRow): Promise<string> {
  let stderr = '';
  for await (const page of new LogCursor().stored(db, job)) {
    const added = page.flatMap(({ output }) => (output.type === 'stderr' ? output.text : []));
    stderr = cutMiddle(stderr + added.join(''), LIMITS.outputChars);
  }
  return stderr;
}

async function attemptsOf(db: Database, step: StepRow): Promise<TaskDetail['attempts']> {
  const history = await stepHistory(db, step);
  // An attempt ends with a result, or with the next request.
  return history.flatMap(({ type, jobId, at }, place) => {
    const end = history[place + 1];
    const attempt = { jobId, error: end?.error ?? null, requestedAt: iso(at), resolvedAt: isoOrNull(end?.at ?? null) };
    return type === 'EFFECT_REQUESTED' ? attempt : [];
  });
}

export async function taskDetail(context: RouteContext, step: StepRow): Promise<TaskDetail> {
  const { db } = context;
  const [rows, [job], [task = taskRecord(step)], attempts] = await Promise.all([
    eventsAt(db, [
      [step.runId, step.requestSeq],
      [step.runId, step.resultSeq],
    ]),
    step.jobId ? jobsWithIds(db, [step.jobId]) : [],
    explainedTasks(context, [step]),
    attemptsOf(db, step),
  ]);
  const events = rows.map(runEventRecord);
  const request = events.find((event) => event.type === 'EFFECT_REQUESTED')?.data;
  const result = events.find((event) => event.type === 'EFFECT_RESOLVED')?.data;
  return {
    ...task,
    attempts,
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
