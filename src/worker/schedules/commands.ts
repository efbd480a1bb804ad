import type { Job } from '../../protocol/job.ts';
import { problem } from '../../protocol/problem.ts';
import type { ScheduleChange, ScheduleRequest } from '../../protocol/schedule.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import { createJob } from '../jobs/submit.ts';
import { randomHex } from '../secrets.ts';
import { schedulesOf } from './book.ts';
import { jobOf, tick, tickAfter, withTick } from './rules.ts';
import type { ScheduleRow } from './schema.ts';
import { scheduleNames, scheduleWithId } from './store.ts';

function firstTick(schedule: Pick<ScheduleRow, 'cron' | 'timeZone'>, now: number): number {
  try {
    return tickAfter(schedule, now);
  } catch (error) {
    throw problem('invalid_request', `The schedule has no next time: ${(error as Error).message}`);
  }
}

export async function createSchedule(cycle: Cycle, request: ScheduleRequest): Promise<string> {
  const names = await scheduleNames(cycle.db);
  const { name, cron, job, timeZone = 'UTC', overlap = 'skip', missed = 'once', paused } = request;
  const schedule: ScheduleRow = {
    ...{ id: randomHex(6), name, cron, timeZone, overlap, missed, job },
    nextAt: paused ? null : firstTick({ cron, timeZone }, cycle.now),
    ...{ lastJobId: null, error: null, history: [], createdAt: cycle.now, updatedAt: cycle.now },
  };
  schedulesOf(cycle).requireRoom(schedule, names);
  schedulesOf(cycle).save(schedule);
  return schedule.id;
}

export async function changeSchedule(cycle: Cycle, id: string, { paused, ...change }: ScheduleChange): Promise<void> {
  const [stored, names] = await Promise.all([scheduleWithId(cycle.db, id), scheduleNames(cycle.db)]);
  const before = schedulesOf(cycle).existing(id, stored);
  const schedule = { ...before, ...change, updatedAt: cycle.now };
  schedulesOf(cycle).requireRoom(schedule, names);
  const isRetimed = schedule.cron !== before.cron || schedule.timeZone !== before.timeZone;
  if (paused ?? before.nextAt === null) schedule.nextAt = null;
  else if (isRetimed || before.nextAt === null) schedule.nextAt = firstTick(schedule, cycle.now);
  if (schedule.nextAt !== null) Object.assign(schedule, { job: jobOf(schedule), error: null });
  schedulesOf(cycle).save(schedule);
}

export function removeSchedule(cycle: Cycle, id: string): void {
  schedulesOf(cycle).remove(id);
}

export async function runSchedule(cycle: Cycle, id: string): Promise<Job> {
  const schedule = schedulesOf(cycle).existing(id, await scheduleWithId(cycle.db, id));
  const job = createJob(cycle, { ...jobOf(schedule), scheduleId: id });
  schedulesOf(cycle).save({
    ...schedule,
    lastJobId: job.id,
    history: withTick(schedule.history, tick('manual', cycle.now, job.id)),
  });
  return jobsOf(cycle).record(job);
}
