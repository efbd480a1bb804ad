// A schedule's job and its next time are committed together, so each tick counts exactly once.

import { isFinal } from '../../protocol/job-status.ts';
import { shellWord } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from '../jobs/book.ts';
import type { JobRow } from '../jobs/schema.ts';
import { createJob } from '../jobs/submit.ts';
import { cancel } from '../jobs/transitions.ts';
import { notify } from '../notifications/outbox.ts';
import { type News, newsText } from '../notifications/wording.ts';
import { schedulesOf } from './book.ts';
import { jobOf, planTicks, tick, withTick } from './rules.ts';
import type { ScheduleRow } from './schema.ts';
import { dueSchedules, nextTick, tickTimer } from './store.ts';

/** Whoever wants to hear of a job that failed wants to hear of one that could not even be created. */
function brokenScheduleNews({ id, name, error }: ScheduleRow): News {
  const title = `The schedule "${name}" could not create its job, and is paused.`;
  const text = newsText(title, error, `See: bifrost schedule show ${shellWord(name)}`);
  return { type: 'failed', data: { text, schedule: { id, name } } };
}

const SCHEDULES_AT_ONCE = 20;

/** All that can be wrong with a schedule is found here, before the cycle has changed anything. */
function prepare(schedule: ScheduleRow, first: number, now: number) {
  try {
    return { ...planTicks(schedule, first, now), request: jobOf(schedule) };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

/** The schedule once its due ticks have been dealt with. */
function fire(cycle: Cycle, schedule: ScheduleRow, lastJob: JobRow | undefined): ScheduleRow {
  const { id, name, overlap, nextAt: first } = schedule;
  if (first === null || first > cycle.now) return schedule;
  const plan = prepare(schedule, first, cycle.now);
  if (plan.fault !== undefined) {
    cycle.afterCommit(() => console.error(`[schedule] Paused ${name}: ${plan.fault}`));
    const advice = `Change the schedule, then run: bifrost schedule resume ${shellWord(name)}`;
    const error = `${plan.fault.replace(/[^.?]$/, '$&.')} ${advice}`;
    const paused = {
      ...schedule,
      nextAt: null,
      error,
      history: withTick(schedule.history, tick('failed', first, null)),
    };
    notify(cycle, brokenScheduleNews(paused));
    return paused;
  }

  const { runAt, missed, nextAt, request } = plan;
  const history = missed ? withTick(schedule.history, missed) : schedule.history;
  if (runAt === undefined) return { ...schedule, nextAt, history };
  if (lastJob && !isFinal(lastJob.status)) {
    if (overlap === 'skip') {
      return { ...schedule, nextAt, history: withTick(history, tick('overlapped', runAt, lastJob.id)) };
    }
    if (overlap === 'replace') cancel(cycle, lastJob, `The schedule "${name}" has replaced it with its next job.`);
  }
  const job = createJob(cycle, { ...request, scheduleId: id, createdBy: schedule.createdBy });
  return { ...schedule, nextAt, lastJobId: job.id, history: withTick(history, tick('created', runAt, job.id)) };
}

export const fireSchedules = tickTimer.duty('create the jobs of schedules', async (cycle) => {
  const { db, now } = cycle;
  const [stored, [next]] = await db.batch([dueSchedules(db, now, SCHEDULES_AT_ONCE), nextTick(db, now)]);
  const due = stored.flatMap((row) => schedulesOf(cycle).current(row.id, row) ?? []);
  const lastJobs = await jobsOf(cycle).findAll(due.flatMap(({ lastJobId }) => lastJobId ?? []));
  for (const schedule of due) schedulesOf(cycle).save(fire(cycle, schedule, lastJobs.get(schedule.lastJobId ?? '')));
  return stored.length === SCHEDULES_AT_ONCE ? now : (next?.at ?? null);
});
