// A schedule's job and its next time are committed together, so each tick counts exactly once.
import { check } from '../../protocol/fields.ts';
import type { Job } from '../../protocol/job.ts';
import { JobRequest } from '../../protocol/job-request.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { problem } from '../../protocol/problem.ts';
import { SCHEDULE_LIMITS, type ScheduleChange, type ScheduleRequest } from '../../protocol/schedule.ts';
import { shellWord } from '../../protocol/text.ts';
import type { Turn } from '../engine/cycle.ts';
import type { Timer } from '../engine/duty.ts';
import type { JobRow } from '../jobs/schema.ts';
import { createJob } from '../jobs/submit.ts';
import { cancel } from '../jobs/transitions.ts';
import { requireRoomFor, unknownName } from '../names.ts';
import { randomHex } from '../secrets.ts';
import { planTicks, tick, tickAfter, withTick } from './rules.ts';
import type { ScheduleRow } from './schema.ts';
import { deleteSchedule, dueSchedules, nextTick, saveSchedules, scheduleNames, scheduleWithId } from './store.ts';

const SCHEDULES_AT_ONCE = 20;

/** What each turn has written, which D1 does not show until it commits. Null is a schedule that it has deleted. */
const written = new WeakMap<Turn, Map<string, ScheduleRow | null>>();

const broken = new WeakMap<Turn, ScheduleRow[]>();

/** The schedules that this turn has paused, because they could not create their job. */
export const brokenSchedules = (turn: Turn): ScheduleRow[] => broken.get(turn) ?? [];

function writtenBy(turn: Turn): Map<string, ScheduleRow | null> {
  const rows = written.get(turn) ?? new Map();
  written.set(turn, rows);
  return rows;
}

function current(turn: Turn, id: string, stored: ScheduleRow | undefined): ScheduleRow | undefined {
  const rows = writtenBy(turn);
  return rows.has(id) ? (rows.get(id) ?? undefined) : stored;
}

function existing(turn: Turn, id: string, stored: ScheduleRow | undefined): ScheduleRow {
  const schedule = current(turn, id, stored);
  if (!schedule) throw unknownName('schedule', id);
  return schedule;
}

function save(turn: Turn, schedules: ScheduleRow[]): void {
  for (const schedule of schedules) {
    writtenBy(turn).set(schedule.id, schedule);
    turn.dueBy('schedules', schedule.nextAt);
    turn.topics.add('schedules');
  }
  turn.write(...saveSchedules(turn.db, schedules));
}

function requireRoom(turn: Turn, schedule: ScheduleRow, stored: Pick<ScheduleRow, 'id' | 'name'>[]): void {
  const rows = writtenBy(turn);
  const all = [...stored.filter(({ id }) => !rows.has(id)), ...[...rows.values()].filter((row) => row !== null)];
  requireRoomFor('schedule', schedule, all, SCHEDULE_LIMITS.schedules);
}

/** A job that an earlier release stored may no longer be valid, so it is checked each time. */
function requestOf({ name, job }: ScheduleRow): JobRequest {
  const checked = check(JobRequest, job, 'The job');
  if (!checked.errors) return checked.value;
  throw problem('conflict', `The job of the schedule "${name}" is not valid: ${checked.errors[0]?.message}`);
}

function firstTick(schedule: Pick<ScheduleRow, 'cron' | 'timeZone'>, now: number): number {
  try {
    return tickAfter(schedule, now);
  } catch (error) {
    throw problem('invalid_request', `The schedule has no next time: ${(error as Error).message}`);
  }
}

async function createSchedule(turn: Turn, request: ScheduleRequest): Promise<string> {
  const names = await scheduleNames(turn.db);
  const { name, cron, job, timeZone = 'UTC', overlap = 'skip', missed = 'once', paused } = request;
  const schedule: ScheduleRow = {
    ...{ id: randomHex(6), name, cron, timeZone, overlap, missed, job },
    nextAt: paused ? null : firstTick({ cron, timeZone }, turn.now),
    ...{ lastJobId: null, error: null, history: [], createdAt: turn.now, updatedAt: turn.now },
  };
  requireRoom(turn, schedule, names);
  save(turn, [schedule]);
  return schedule.id;
}

async function changeSchedule(turn: Turn, id: string, { paused, ...change }: ScheduleChange): Promise<void> {
  const [stored, names] = await Promise.all([scheduleWithId(turn.db, id), scheduleNames(turn.db)]);
  const before = existing(turn, id, stored);
  const schedule = { ...before, ...change, updatedAt: turn.now };
  requireRoom(turn, schedule, names);
  const isRetimed = schedule.cron !== before.cron || schedule.timeZone !== before.timeZone;
  if (paused ?? before.nextAt === null) schedule.nextAt = null;
  else if (isRetimed || before.nextAt === null) schedule.nextAt = firstTick(schedule, turn.now);
  if (schedule.nextAt !== null) Object.assign(schedule, { job: requestOf(schedule), error: null });
  save(turn, [schedule]);
}

function removeSchedule(turn: Turn, id: string): void {
  writtenBy(turn).set(id, null);
  turn.write(deleteSchedule(turn.db, id));
  turn.topics.add('schedules');
}

async function runSchedule(turn: Turn, id: string): Promise<Job> {
  const schedule = existing(turn, id, await scheduleWithId(turn.db, id));
  const job = createJob(turn, { ...requestOf(schedule), scheduleId: id });
  save(turn, [
    { ...schedule, lastJobId: job.id, history: withTick(schedule.history, tick('manual', turn.now, job.id)) },
  ]);
  return turn.record(job);
}

export const scheduleCommands = { createSchedule, changeSchedule, removeSchedule, runSchedule };

/** All that can be wrong with a schedule is found here, before the turn has changed anything. */
function prepare(schedule: ScheduleRow, first: number, now: number) {
  try {
    return { ...planTicks(schedule, first, now), request: requestOf(schedule) };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

/** The schedule once its due ticks have been dealt with. */
function fire(turn: Turn, schedule: ScheduleRow, lastJob: JobRow | undefined): ScheduleRow {
  const { id, name, overlap, nextAt: first } = schedule;
  if (first === null || first > turn.now) return schedule;
  const plan = prepare(schedule, first, turn.now);
  if (plan.fault !== undefined) {
    turn.afterCommit(() => console.error(`[schedule] Paused ${name}: ${plan.fault}`));
    const advice = `Change the schedule, then run: bifrost schedule resume ${shellWord(name)}`;
    const error = `${plan.fault.replace(/[^.?]$/, '$&.')} ${advice}`;
    const paused = {
      ...schedule,
      nextAt: null,
      error,
      history: withTick(schedule.history, tick('failed', first, null)),
    };
    broken.set(turn, [...brokenSchedules(turn), paused]);
    return paused;
  }

  const { runAt, missed, nextAt, request } = plan;
  const history = missed ? withTick(schedule.history, missed) : schedule.history;
  if (runAt === undefined) return { ...schedule, nextAt, history };
  if (lastJob && !isFinal(lastJob.status)) {
    if (overlap === 'skip') {
      return { ...schedule, nextAt, history: withTick(history, tick('overlapped', runAt, lastJob.id)) };
    }
    if (overlap === 'replace') cancel(turn, lastJob, `The schedule "${name}" has replaced it with its next job.`);
  }
  const job = createJob(turn, { ...request, scheduleId: id });
  return { ...schedule, nextAt, lastJobId: job.id, history: withTick(history, tick('created', runAt, job.id)) };
}

export const scheduleTimer: Timer = {
  name: 'schedules',
  async fire(turn) {
    const { db, now } = turn;
    const [stored, [next]] = await db.batch([dueSchedules(db, now, SCHEDULES_AT_ONCE), nextTick(db, now)]);
    const due = stored.flatMap((row) => current(turn, row.id, row) ?? []);
    const lastJobs = await turn.findJobs(due.flatMap(({ lastJobId }) => lastJobId ?? []));
    const fired = due.map((schedule) => fire(turn, schedule, lastJobs.get(schedule.lastJobId ?? '')));
    save(turn, fired);
    return stored.length === SCHEDULES_AT_ONCE ? now : (next?.at ?? null);
  },
};
