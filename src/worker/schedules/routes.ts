import { z } from 'zod';
import { Job } from '../../protocol/job.ts';
import { Schedule, ScheduleChange, ScheduleRequest } from '../../protocol/schedule.ts';
import type { Database } from '../db/database.ts';
import { type RouteContext, route } from '../http/route.ts';
import { payloadPreview } from '../jobs/record.ts';
import { findNamed, unknownName } from '../names.ts';
import { iso } from '../time.ts';
import { SCHEDULE } from './book.ts';
import { changeSchedule, createSchedule, removeSchedule, runSchedule } from './commands.ts';
import { type ScheduleWithLastJob, scheduleNames, schedulesWithLastJob } from './store.ts';

const ALL = ['/api/schedules'] as const;
const ONE = ['/api/schedules/{id}'] as const;
const roles = ['admin', 'client'] as const;

function scheduleRecord({ schedule, lastJob }: ScheduleWithLastJob): Schedule {
  const { nextAt, lastJobId: _, createdAt, updatedAt, ...rest } = schedule;
  return {
    ...rest,
    paused: nextAt === null,
    nextRunAt: nextAt === null ? null : iso(nextAt),
    lastJob: lastJob && { ...lastJob, createdAt: iso(lastJob.createdAt) },
    createdAt: iso(createdAt),
    updatedAt: iso(updatedAt),
  };
}

function shortened(schedule: Schedule): Schedule {
  return { ...schedule, job: { ...schedule.job, payload: payloadPreview(schedule.job.payload) } };
}

const idOf = async ({ db, params }: RouteContext & { params: { id: string } }): Promise<string> =>
  findNamed(SCHEDULE, await scheduleNames(db), params.id).id;

async function read(db: Database, id: string): Promise<Schedule> {
  const [row] = await schedulesWithLastJob(db, id);
  if (!row) throw unknownName(SCHEDULE, id);
  return scheduleRecord(row);
}

export const scheduleRoutes = [
  route(
    { method: 'get', paths: ALL, summary: 'List schedules', roles, result: z.object({ schedules: z.array(Schedule) }) },
    async ({ db }) => ({ schedules: (await schedulesWithLastJob(db)).map(scheduleRecord).map(shortened) }),
  ),

  route(
    {
      method: 'post',
      paths: ALL,
      summary: 'Create a schedule',
      roles,
      body: ScheduleRequest,
      statuses: [201],
      result: Schedule,
    },
    async ({ db, coordinator, body }) => read(db, await coordinator.run(createSchedule, body)),
  ),

  route(
    { method: 'get', paths: ONE, summary: 'A schedule, by its id or name', roles, result: Schedule },
    async (context) => read(context.db, await idOf(context)),
  ),

  route(
    {
      method: 'patch',
      paths: ONE,
      summary: 'Change, pause or resume a schedule',
      roles,
      body: ScheduleChange,
      result: Schedule,
    },
    async (context) => {
      const id = await idOf(context);
      await context.coordinator.run(changeSchedule, id, context.body);
      return read(context.db, id);
    },
  ),

  route(
    { method: 'delete', paths: ONE, summary: 'Delete a schedule. Its jobs stay', roles, result: Schedule },
    async (context) => {
      const schedule = await read(context.db, await idOf(context));
      await context.coordinator.run(removeSchedule, schedule.id);
      return schedule;
    },
  ),

  route(
    {
      method: 'post',
      paths: ['/api/schedules/{id}/run'],
      summary: "Create a schedule's job now",
      roles,
      idempotent: true,
      statuses: [201],
      result: Job,
    },
    async (context) => context.coordinator.run(runSchedule, await idOf(context), context.idempotency),
  ),
];
