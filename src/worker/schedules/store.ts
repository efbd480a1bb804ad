import { eq, gt, isNotNull, lte, min } from 'drizzle-orm';
import { insertRows } from '../db/bulk.ts';
import { asWrite, type Database, type Write } from '../db/database.ts';
import { Timer } from '../engine/timer.ts';
import { jobs } from '../jobs/schema.ts';
import { type ScheduleRow, schedules } from './schema.ts';

export const nextTick = (db: Database, after?: number) =>
  db
    .select({ at: min(schedules.nextAt) })
    .from(schedules)
    .where(after === undefined ? isNotNull(schedules.nextAt) : gt(schedules.nextAt, after));

export const dueSchedules = (db: Database, now: number, limit: number) =>
  db.select().from(schedules).where(lte(schedules.nextAt, now)).orderBy(schedules.nextAt).limit(limit);

export const scheduleNames = (db: Database) => db.select({ id: schedules.id, name: schedules.name }).from(schedules);

export const scheduleWithId = (db: Database, id: string): Promise<ScheduleRow | undefined> =>
  db.select().from(schedules).where(eq(schedules.id, id)).get();

/** All of them, or the one with this id. */
export const schedulesWithLastJob = (db: Database, id?: string) =>
  db
    .select({ schedule: schedules, lastJob: { id: jobs.id, status: jobs.status, createdAt: jobs.createdAt } })
    .from(schedules)
    .leftJoin(jobs, eq(jobs.id, schedules.lastJobId))
    .where(id === undefined ? undefined : eq(schedules.id, id))
    .orderBy(schedules.name);
export type ScheduleWithLastJob = Awaited<ReturnType<typeof schedulesWithLastJob>>[number];

export const saveSchedules = (db: Database, rows: ScheduleRow[]): Write[] => insertRows(db, schedules, rows, 'id');

export const deleteSchedule = (db: Database, id: string): Write =>
  asWrite(db, db.delete(schedules).where(eq(schedules.id, id)));

export const tickTimer = new Timer(nextTick, true);
