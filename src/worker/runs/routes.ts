import { quoted } from '../../protocol/fields.ts';
import { Why } from '../../protocol/job.ts';
import { problem } from '../../protocol/problem.ts';
import {
  IterateRequest,
  JournalFilter,
  RunDetail,
  RunFilter,
  RunPage,
  RunRequest,
  RunVerdict,
  Task,
  TaskDetail,
  TaskFilter,
  TaskPage,
  TaskResult,
} from '../../protocol/runs/api.ts';
import { JournalPage } from '../../protocol/runs/journal.ts';
import { ROLES } from '../../protocol/token.ts';
import { type RouteContext, route } from '../http/route.ts';
import { cancelRun, createRun, iterateRun, postResult, rebuildRun } from './commands.ts';
import { runEventRecord } from './journal.ts';
import { schemaMismatch } from './json-schema.ts';
import { explainedTasks, listedRuns, readableRun, runDetail, taskDetail, taskRecord } from './records.ts';
import type { StepRow } from './schema.ts';
import { findRun, findStep, journalPage, listRuns, schemaRequests, stepPage } from './store.ts';
import { verifyRun } from './verify.ts';

const RUNS = '/api/runs';
const RUN = `${RUNS}/{id}` as const;
const TASK = `${RUN}/tasks/{step}` as const;
const TASKS_PER_PAGE = 1000;

/** A runner's token may read its own runs. It steers none, and so approves nothing. */
const view = { method: 'get', roles: ROLES } as const;
const steer = { method: 'post', roles: ['admin', 'client'] } as const;

const show = async (context: RouteContext & { params: { id: string } }) =>
  runDetail(context, await readableRun(context));
const showAfter = async (context: RouteContext, id: string) => runDetail(context, await findRun(context.db, id));

const readableStep = async (context: RouteContext & { params: { id: string; step: string } }) =>
  findStep(context.db, (await readableRun(context)).id, context.params.step);

async function requireMatch({ db, coordinator }: RouteContext, step: StepRow, value: unknown = null): Promise<void> {
  const request = (await schemaRequests(db, [step])).get(step.id);
  const mismatch = request && (await coordinator.compute(schemaMismatch, value, request.schema));
  if (!mismatch) return;
  throw problem('invalid_request', `The value misses the schema of the task ${quoted(step.key)}. ${mismatch.reason}`);
}

export const runRoutes = [
  route(
    {
      ...steer,
      paths: [RUNS],
      summary: 'Start a run',
      body: RunRequest,
      idempotent: true,
      statuses: [201],
      result: RunDetail,
    },
    async (context) => showAfter(context, await context.coordinator.run(createRun, context.body, context.idempotency)),
  ),

  route(
    {
      ...steer,
      method: 'get',
      paths: [RUNS],
      summary: 'List runs, newest first',
      query: RunFilter.shape,
      result: RunPage,
    },
    async (context) => {
      const { rows, nextCursor } = await listRuns(context.db, context.query);
      return { runs: await listedRuns(context, rows), nextCursor };
    },
  ),

  route({ ...view, paths: [RUN], summary: 'Get a run, and what it waits on', result: RunDetail }, show),

  route(
    { ...view, paths: [`${RUN}/why`], summary: 'Why a run is in its state, and what would move it on', result: Why },
    async (context) => (await show(context)).why,
  ),

  route(
    { ...view, paths: [`${RUN}/events`], summary: "A run's journal", query: JournalFilter.shape, result: JournalPage },
    async (context) => {
      const { rows, isFull } = await journalPage(context.db, (await readableRun(context)).id, context.query);
      return { events: rows.map(runEventRecord), nextCursor: isFull ? String(rows.at(-1)?.seq) : null };
    },
  ),

  route(
    {
      ...view,
      paths: [`${RUN}/verify`],
      summary: "Check a run's journal, and its state against it",
      result: RunVerdict,
    },
    async (context) => verifyRun(context.db, await readableRun(context)),
  ),

  route(
    { ...view, paths: [`${RUN}/tasks`], summary: "A run's steps", query: TaskFilter.shape, result: TaskPage },
    async (context) => {
      const rows = await stepPage(context.db, (await readableRun(context)).id, context.query, TASKS_PER_PAGE);
      return {
        tasks: await explainedTasks(context, rows),
        nextCursor: rows.length === TASKS_PER_PAGE ? String(rows.at(-1)?.firstSeq) : null,
      };
    },
  ),

  route(
    {
      ...view,
      paths: [TASK],
      summary: 'A step, by its effect id or its key, with its logs and result',
      result: TaskDetail,
    },
    async (context) => taskDetail(context, await readableStep(context)),
  ),

  route(
    {
      ...steer,
      paths: [`${TASK}/result`],
      summary: 'Give a pending step its result. This approves or rejects a breakpoint',
      body: TaskResult,
      result: Task,
    },
    async (context) => {
      const step = await readableStep(context);
      if (step.status === 'pending' && context.body.status === 'ok')
        await requireMatch(context, step, context.body.value);
      return taskRecord(await context.coordinator.run(postResult, step.runId, step.id, context.body));
    },
  ),

  route(
    {
      ...steer,
      paths: [`${RUN}/iterate`],
      summary: 'Take a failed or paused run on',
      body: IterateRequest,
      result: RunDetail,
    },
    async (context) => showAfter(context, await context.coordinator.run(iterateRun, context.params.id, context.body)),
  ),

  route(
    { ...steer, paths: [`${RUN}/rebuild`], summary: "Write a run's state afresh from its journal", result: RunDetail },
    async (context) => showAfter(context, await context.coordinator.run(rebuildRun, context.params.id)),
  ),

  route(
    {
      ...steer,
      method: 'delete',
      paths: [RUN],
      summary: 'Cancel a run and its jobs. Its journal stays',
      result: RunDetail,
    },
    async (context) => showAfter(context, await context.coordinator.run(cancelRun, context.params.id)),
  ),
];
