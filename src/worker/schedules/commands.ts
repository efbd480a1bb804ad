import { Attachments } from '../../protocol/files.ts';
import type { Job } from '../../protocol/job.ts';
import type { Payload } from '../../protocol/job-request.ts';
import { patched } from '../../protocol/merge-patch.ts';
import { problem } from '../../protocol/problem.ts';
import { ScheduleChange, type ScheduleRequest } from '../../protocol/schedule.ts';
import type { Cycle } from '../engine/cycle.ts';
import { requireUploaded } from '../files/uses.ts';
import { backendsIn, requireKnownBackends } from '../fleet/known-backends.ts';
import { validate } from '../http/input.ts';
import type { Idempotency } from '../jobs/idempotency.ts';
import { submit } from '../jobs/submit.ts';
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
  await requireUploaded(cycle, request.job.payload.attachments);
  const names = await scheduleNames(cycle.db);
  const { name, cron, job, timeZone = 'UTC', overlap = 'skip', missed = 'once', paused } = request;
  requireKnownBackends(cycle, backendsIn(job.payload, 'job.payload'));
  const schedule: ScheduleRow = {
    ...{ id: randomHex(6), name, cron, timeZone, overlap, missed, job, createdBy: cycle.by },
    nextAt: paused ? null : firstTick({ cron, timeZone }, cycle.now),
    ...{ lastJobId: null, error: null, history: [], createdAt: cycle.now, updatedAt: cycle.now },
  };
  schedulesOf(cycle).requireRoom(schedule, names);
  schedulesOf(cycle).save(schedule);
  return schedule.id;
}

export async function changeSchedule(
  cycle: Cycle,
  id: string,
  { paused, jobPatch, ...change }: ScheduleChange,
): Promise<void> {
  const attached = Attachments.safeParse((jobPatch?.payload as Payload | undefined)?.attachments).data;
  await requireUploaded(cycle, attached ?? change.job?.payload.attachments);
  const [stored, names] = await Promise.all([scheduleWithId(cycle.db, id), scheduleNames(cycle.db)]);
  const before = schedulesOf(cycle).existing(id, stored);
  const patchedJob =
    jobPatch && validate(ScheduleChange, { job: patched(change.job ?? before.job, jobPatch) }, 'The body').job;
  const schedule = { ...before, ...change, ...(patchedJob && { job: patchedJob }), updatedAt: cycle.now };
  if (change.job ?? patchedJob) requireKnownBackends(cycle, backendsIn(schedule.job.payload, 'job.payload'));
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

export async function runSchedule(cycle: Cycle, id: string, idempotency?: Idempotency): Promise<Job> {
  const stored = await scheduleWithId(cycle.db, id);
  const draft = { ...jobOf(schedulesOf(cycle).existing(id, stored)), scheduleId: id };
  const [job] = (await submit(cycle, [draft], idempotency)) as [Job];
  const schedule = schedulesOf(cycle).current(id, stored);
  // A request that has come again gets the job that the history already has.
  if (schedule && !schedule.history.some(({ jobId }) => jobId === job.id)) {
    const history = withTick(schedule.history, tick('manual', cycle.now, job.id));
    schedulesOf(cycle).save({ ...schedule, lastJobId: job.id, history });
  }
  return job;
}
