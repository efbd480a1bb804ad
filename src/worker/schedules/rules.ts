// What a schedule does about the ticks that are due, and how its history tells of that.

import { check } from '../../protocol/fields.ts';
import { JobRequest } from '../../protocol/job-request.ts';
import { problem } from '../../protocol/problem.ts';
import { SCHEDULE_LIMITS, type Tick } from '../../protocol/schedule.ts';
import { nextTimes } from '../../protocol/schedule-cron.ts';
import { shortId } from '../../protocol/text.ts';
import { iso } from '../time.ts';
import type { ScheduleRow } from './schema.ts';

/** A tick that the plane gets to later than this was missed. */
const GRACE_MS = 5 * 60_000;
/** Counting takes time, so after a very long outage it stops here. */
const MAX_COUNTED = 1000;

type Timing = Pick<ScheduleRow, 'cron' | 'timeZone'>;

export function tickAfter({ cron, timeZone }: Timing, now: number): number {
  const [at] = nextTimes(cron, timeZone, now, 1);
  if (at === undefined) throw new Error(`"${cron}" never fires again.`);
  return at;
}

/** `runAt` is the tick that gets a job. However many are due, at most one does. */
export function planTicks(schedule: ScheduleRow, first: number, now: number) {
  const { cron, timeZone } = schedule;
  const due = [first, ...nextTimes(cron, timeZone, first, MAX_COUNTED, now)];
  const isCounted = due.length <= MAX_COUNTED;
  const hasFreshTick = tickAfter(schedule, Math.max(now - GRACE_MS, first) - 1) <= now;
  const runs = hasFreshTick || schedule.missed === 'once';
  const count = isCounted ? due.length - Number(runs) : MAX_COUNTED;
  return {
    runAt: runs ? (isCounted && due.at(-1)) || now : undefined,
    missed: count > 0 ? tick('missed', first, null, count) : undefined,
    nextAt: tickAfter(schedule, now),
  };
}

function textOf({ outcome, jobId, count }: Omit<Tick, 'text'>): string {
  const job = `job ${shortId(jobId ?? '')}`;
  const ticks = count === 1 ? '1 tick' : `${count} ticks`;
  return {
    created: `Created ${job}.`,
    manual: `Created ${job} on request.`,
    overlapped: `Skipped ${ticks}, because ${job} had not finished.`,
    missed: `Missed ${count >= MAX_COUNTED ? 'at least ' : ''}${ticks}, because the plane was down.`,
    failed: 'Could not create its job, and was paused.',
  }[outcome];
}

export function tick(outcome: Tick['outcome'], at: number, jobId: string | null, count = 1): Tick {
  const entry = { outcome, at: iso(at), count, jobId };
  return { ...entry, text: textOf(entry) };
}

/** Ticks that one job keeps waiting share an entry, so that they do not push the rest out. */
export function withTick(history: Tick[], added: Tick): Tick[] {
  const [last, ...earlier] = history;
  if (added.outcome === 'overlapped' && last?.outcome === 'overlapped' && last.jobId === added.jobId) {
    return [tick('overlapped', Date.parse(last.at), last.jobId, last.count + 1), ...earlier];
  }
  return [added, ...history].slice(0, SCHEDULE_LIMITS.history);
}

/** A job that an earlier release stored may no longer be valid, so it is checked each time. */
export function jobOf({ name, job }: ScheduleRow): JobRequest {
  const checked = check(JobRequest, job, 'The job');
  if (!checked.errors) return checked.value;
  throw problem('conflict', `The job of the schedule "${name}" is not valid: ${checked.errors[0]?.message}`);
}
