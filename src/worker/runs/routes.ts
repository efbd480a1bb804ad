import { Why } from '../../protocol/job.ts';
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
import { runEventRecord } from './chain.ts';
import { cancelRun, createRun, iterateRun, postResult, rebuildRun } from './commands.ts';
import { readableRun, runDetail, runRecord, taskDetail, taskRecord, verifyRun } from './records.ts';
import { findRun, findStep, journalPage, listRuns, stepPage } from './store.ts';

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
    async ({ db, query }) => {
      const { rows, nextCursor } = await listRuns(db, query);
      return { runs: rows.map(runRecord), nextCursor };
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
        tasks: rows.map(taskRecord),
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
    async (context) =>
      taskDetail(context, await findStep(context.db, (await readableRun(context)).id, context.params.step)),
  ),

  route(
    {
      ...steer,
      paths: [`${TASK}/result`],
      summary: 'Give a pending step its result. This approves or rejects a breakpoint',
      body: TaskResult,
      result: Task,
    },
    async ({ coordinator, params, body }) =>
      taskRecord(await coordinator.run(postResult, params.id, params.step, body)),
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
