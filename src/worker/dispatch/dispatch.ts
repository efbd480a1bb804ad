import type { Turn } from '../engine/cycle.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { fail, start } from '../jobs/transitions.ts';
import { nextDayAt } from '../usage/days.ts';
import { spentToday } from '../usage/spending.ts';
import { dayCapInTheWay } from './gates.ts';
import { type Needs, needsOfQueue } from './needs.ts';
import { byPlace, missingBackend, type Place, place } from './placement.ts';
import { clearQueues } from './queues.ts';
import { firstInQueues } from './store.ts';
import { frontOf, type Queue } from './waiting-jobs.ts';

const STARTS_READ_AT_ONCE = 100;

/** Gives pending jobs to the runners that have room, in order. */
export async function dispatch(turn: Turn): Promise<void> {
  const { memory, switchboard, now } = turn;
  const hasWaiting = memory.queues.size > 0 || turn.jobs.some((job) => job.queue !== null);
  if (!hasWaiting || turn.isWaking || memory.settings.paused) return;

  const runners = memory.allRunners;
  const listening = new Set(
    runners.filter(
      ({ name, online, profile }) =>
        online && !profile.unavailable && (turn.exchanging.has(name) || switchboard.isConnected(name)),
    ),
  );
  const roomOn = (runner: RunnerRow) =>
    listening.has(runner) ? Math.max(0, (runner.profile.slots ?? 1) - memory.runningOn(runner.name).size) : 0;
  let room = runners.reduce((sum, runner) => sum + roomOn(runner), 0);
  if (room === 0) return;

  const today = await spentToday(turn);
  const placeNow = (needs: Needs) =>
    dayCapInTheWay(needs, memory.settings, today) ? undefined : place(needs, runners, roomOn, memory.locks, now);
  const horizon = await readFronts(turn, Math.min(room, STARTS_READ_AT_ONCE), (needs) => Boolean(placeNow(needs)));
  const blocked = new Set<string>();
  for (const job of turn.jobs.filter((other) => other.queue !== null).sort(byPlace)) {
    if (room === 0 || (horizon && byPlace(job, horizon) > 0)) break;
    if (job.queue === null || blocked.has(job.queue)) continue;
    const placed = placeNow(memory.queues.get(job.queue)?.needs ?? needsOfQueue(job.queue));
    if (!placed) blocked.add(job.queue);
    else {
      start(turn, job, placed.runner, placed.choice);
      room -= 1;
    }
  }
  if (horizon && room > 0) turn.unfinished = true;
}

/**
 * Reads into the turn the first jobs of the queues that can move. Queues that cannot are never read, however long.
 * Returns the place beyond which an unread job might come first, if there can be one.
 */
async function readFronts(turn: Turn, limit: number, canMove: (needs: Needs) => boolean): Promise<Place | undefined> {
  const { queues } = turn.memory;
  const movable = [...queues.values()]
    .filter(({ needs }) => canMove(needs))
    .sort((a, b) => byPlace(frontOf(a), frontOf(b)));
  if (movable.length === 0) return undefined;
  const [read, unread] = [movable.slice(0, limit), movable[limit]];
  const isShort = ({ kept, keptThrough }: Queue) => keptThrough !== undefined && kept.length < limit;
  const shortKeys = read.filter(isShort).map(({ key }) => key);
  const stored = shortKeys.length > 0 ? await firstInQueues(turn.db, shortKeys, limit) : [];
  const first = [
    ...read.flatMap((queue) => (isShort(queue) ? [] : queue.kept.slice(0, limit))),
    ...stored.map((job) => ({ rank: job.rank, seq: job.seq, job })),
  ]
    .sort(byPlace)
    .slice(0, limit);
  const last = first[limit - 1];
  const reached = last && { rank: last.rank, seq: last.seq };
  for (const { job } of first) turn.adopt(job);
  // The commit puts back whichever of these jobs are still pending.
  for (const queue of read) {
    if (!reached) queues.delete(queue.key);
    else if (queue.keptThrough && byPlace(queue.keptThrough, reached) < 0) queue.keptThrough = reached;
  }
  return [reached, unread && frontOf(unread)].filter((bound) => bound !== undefined).sort(byPlace)[0];
}

/** A job whose backend no known runner has would wait for ever, so it fails with the fix. */
export function failUnrunnable(turn: Turn): Promise<void> {
  const runners = turn.memory.allRunners;
  return clearQueues(
    turn,
    (needs) => missingBackend(needs, runners),
    (job, error) => fail(turn, job, 'spawn', error),
  );
}

/** When a hold next lets a trial through, or a new day lifts the cap. */
export function nextOpening({ memory, now }: Turn): number {
  if (memory.queues.size === 0) return Infinity;
  const ends = memory.allRunners.flatMap(({ holds }) => holds.map((hold) => Date.parse(hold.until)));
  const { dayBudget, timeZone } = memory.settings;
  return Math.min(...ends.filter((end) => end > now), dayBudget ? nextDayAt(now, timeZone) : Infinity);
}
