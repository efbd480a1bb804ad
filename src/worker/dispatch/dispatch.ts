import { type Needs, needsOfQueue } from '../../protocol/needs.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { fleetOf } from '../fleet/book.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { jobsOf } from '../jobs/book.ts';
import { liveJobs } from '../jobs/live.ts';
import { fail, start } from '../jobs/transitions.ts';
import { settingsOf } from '../settings/store.ts';
import { nextDayAt } from '../usage/days.ts';
import { dayCapOf } from '../usage/spending.ts';
import { bestOption, byPlace, missingBackend, type Place } from './placement.ts';
import { clearQueues } from './queues.ts';
import { firstInQueues } from './store.ts';
import { frontOf, type Queue } from './waiting-jobs.ts';

const STARTS_READ_AT_ONCE = 100;

/**
 * Reads into the cycle the first jobs of the queues that can move. Queues that cannot are never read, however long.
 * Returns the place beyond which an unread job might come first, if there can be one.
 */
async function readFronts(cycle: Cycle, limit: number, canMove: (needs: Needs) => boolean): Promise<Place | undefined> {
  const { queues } = liveJobs(cycle).waiting;
  const movable = [...queues.values()]
    .filter(({ needs }) => canMove(needs))
    .sort((a, b) => byPlace(frontOf(a), frontOf(b)));
  if (movable.length === 0) return undefined;
  const [read, unread] = [movable.slice(0, limit), movable[limit]];
  const isShort = ({ kept, keptThrough }: Queue) => keptThrough !== undefined && kept.length < limit;
  const shortKeys = read.filter(isShort).map(({ key }) => key);
  const stored = shortKeys.length > 0 ? await firstInQueues(cycle.db, shortKeys, limit) : [];
  const first = [
    ...read.flatMap((queue) => (isShort(queue) ? [] : queue.kept.slice(0, limit))),
    ...stored.map((job) => ({ rank: job.rank, seq: job.seq, job })),
  ]
    .sort(byPlace)
    .slice(0, limit);
  const last = first[limit - 1];
  const reached = last && { rank: last.rank, seq: last.seq };
  for (const { job } of first) jobsOf(cycle).adopt(job);
  // The commit puts back whichever of these jobs are still pending.
  for (const queue of read) {
    if (!reached) queues.delete(queue.key);
    else if (queue.keptThrough && byPlace(queue.keptThrough, reached) < 0) queue.keptThrough = reached;
  }
  return [reached, unread && frontOf(unread)].filter((bound) => bound !== undefined).sort(byPlace)[0];
}

/** Gives pending jobs to the runners that have room, in order. */
async function startJobs(cycle: Cycle): Promise<boolean> {
  const { switchboard, now } = cycle;
  const [jobs, fleet, live, settings] = [jobsOf(cycle), fleetOf(cycle), liveJobs(cycle), settingsOf(cycle)];
  const hasWaiting = live.waiting.queues.size > 0 || jobs.all.some((job) => job.queue !== null);
  if (!hasWaiting || jobs.isWaking) return false;

  const runners = fleet.all;
  const listening = new Set(runners.filter(({ name }) => fleet.exchanging.has(name) || switchboard.isConnected(name)));
  const roomOn = (runner: RunnerRow) =>
    listening.has(runner) ? Math.max(0, (runner.profile.slots ?? 1) - live.runningOn(runner.name).size) : 0;
  const allRoom = runners.reduce((sum, runner) => sum + roomOn(runner), 0);
  if (allRoom === 0) return false;

  const conditions = { now, paused: settings.paused, dayCap: await dayCapOf(cycle), locks: live.locks, roomOn };
  const placeNow = (needs: Needs) => {
    const best = bestOption(needs, runners, conditions);
    return best?.obstacles.length === 0 ? best : undefined;
  };
  const horizon = await readFronts(cycle, Math.min(allRoom, STARTS_READ_AT_ONCE), (needs) => Boolean(placeNow(needs)));
  const blocked = new Set<string>();
  let room = allRoom;
  for (const job of jobs.all.filter((other) => other.queue !== null).sort(byPlace)) {
    if (room === 0 || (horizon && byPlace(job, horizon) > 0)) break;
    if (job.queue === null || blocked.has(job.queue)) continue;
    const placed = placeNow(needsOfQueue(job.queue));
    if (!placed) blocked.add(job.queue);
    else {
      start(cycle, job, placed.runner, placed.choice);
      room -= 1;
    }
  }
  if (horizon && room > 0) cycle.goOnAtOnce();
  return room < allRoom;
}

/** When a hold next lets a trial through, or a new day lifts the cap. */
function nextOpening(cycle: Cycle): number {
  const { now } = cycle;
  if (liveJobs(cycle).waiting.queues.size === 0) return Infinity;
  const ends = fleetOf(cycle).all.flatMap(({ holds }) => holds.map((hold) => Date.parse(hold.until)));
  const { dayBudget, timeZone } = settingsOf(cycle);
  return Math.min(...ends.filter((end) => end > now), dayBudget ? nextDayAt(now, timeZone) : Infinity);
}

export const dispatchJobs: Duty = {
  name: 'give jobs to runners',
  phase: 'dispatch',
  perform: startJobs,
  nextAt: nextOpening,
};

/** A job whose backend no known runner has would wait for ever, so it fails with the fix. */
export const failUnrunnable: Duty = {
  name: 'fail the jobs that no runner can run',
  phase: 'consequences',
  perform: (cycle) =>
    clearQueues(
      cycle,
      (needs) => missingBackend(needs, fleetOf(cycle).all),
      (job, error) => fail(cycle, job, 'spawn', error),
    ),
};
