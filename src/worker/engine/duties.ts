// What the coordinator does of its own accord in every turn. A turn that fails changes nothing, so the next does it.

import { dispatch, failUnrunnable, nextOpening } from '../dispatch/dispatch.ts';
import { nextSilenceDeadline, noticeSilence } from '../fleet/duties.ts';
import { releaseDependents } from '../jobs/chains.ts';
import { retryTimer } from '../jobs/waking.ts';
import { outboxTimer } from '../notifications/deliveries.ts';
import { fillOutbox } from '../notifications/outbox.ts';
import { retentionTimer } from '../retention/duties.ts';
import { resolveRunTasks, runTimer, tendRuns } from '../runs/duties.ts';
import { scheduleTimer } from '../schedules/commands.ts';
import { announce } from '../streams/announce.ts';
import type { Turn } from './cycle.ts';
import type { Reaction, Timer } from './duty.ts';

const TIMERS: Timer[] = [retryTimer, scheduleTimer, runTimer, outboxTimer, retentionTimer];
const REACTIONS: Reaction[] = [releaseDependents, resolveRunTasks];

export async function performDuties(turn: Turn): Promise<void> {
  for (const timer of TIMERS) await fireIfDue(turn, timer);
  await noticeSilence(turn);
  await tendRuns(turn);
  await settle(turn);
  await dispatch(turn);
  await fillOutbox(turn);
  turn.afterCommit(() => announce(turn));
}

async function fireIfDue(turn: Turn, timer: Timer): Promise<void> {
  const { memory, now } = turn;
  if ((memory.dueAt[timer.name] ?? Infinity) > now) return;
  memory.dueAt[timer.name] = null;
  memory.dueBy(timer.name, await timer.fire(turn));
  // What this turn's commands made due is not in D1 yet, so the timer looks once more after the commit.
  memory.dueBy(timer.name, turn.timesSet.get(timer.name) ?? null);
  if ((memory.dueAt[timer.name] ?? Infinity) <= now) turn.unfinished = true;
}

/** One job's end can end others, or queue one that no runner could run. */
async function settle(turn: Turn): Promise<void> {
  for (;;) {
    await failUnrunnable(turn);
    const ended = turn.ended.splice(0);
    if (ended.length === 0) return;
    for (const react of REACTIONS) await react(turn, ended);
  }
}

/** When a duty next has work, or Infinity. */
export const nextDeadline = (turn: Turn): number =>
  Math.min(
    ...Object.values(turn.memory.dueAt).map((at) => at ?? Infinity),
    nextSilenceDeadline(turn),
    nextOpening(turn),
  );
