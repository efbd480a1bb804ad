import { sql } from 'drizzle-orm';
import { check, index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Schedule } from '../../protocol/schedule.ts';

export const schedules = sqliteTable(
  'schedules',
  {
    id: text().primaryKey(),
    name: text().notNull(),
    cron: text().notNull(),
    timeZone: text().notNull(),
    overlap: text().$type<Schedule['overlap']>().notNull(),
    missed: text().$type<Schedule['missed']>().notNull(),
    /** The first tick that has not been dealt with. Null while it is paused. */
    nextAt: integer(),
    lastJobId: text(),
    error: text(),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
    history: text({ mode: 'json' }).$type<Schedule['history']>().notNull(),
    job: text({ mode: 'json' }).$type<Schedule['job']>().notNull(),
    createdBy: text(),
  },
  (schedule) => [
    index('schedules_by_tick').on(schedule.nextAt).where(sql`next_at IS NOT NULL`),
    // The coordinator reads these rows in its cycle, so one that it could not read must not exist.
    check('schedule_is_readable', sql`json_type(job) = 'object' AND json_type(history) = 'array'`),
  ],
);
export type ScheduleRow = typeof schedules.$inferSelect;
