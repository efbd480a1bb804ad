// What the coordinator does of its own accord in every turn. Each duty looks at the state, not at what changed, so
// one that is interrupted is simply done by the next turn.
import { announce } from './announce.ts';
import { dispatch, failUnrunnable, nextTrial } from './dispatch.ts';
import { nextSilenceDeadline, noticeSilence } from './leases.ts';
import { wakeDueJobs } from './retries.ts';
import type { Switchboard } from './switchboard.ts';
import type { Turn } from './turn.ts';

export async function performDuties(turn: Turn, switchboard: Switchboard): Promise<void> {
  await wakeDueJobs(turn);
  await noticeSilence(turn);
  await failUnrunnable(turn);
  await dispatch(turn, switchboard);
  turn.afterCommit(() => announce(turn, switchboard));
}

/** When a duty next has work, or Infinity. */
export const nextDeadline = (turn: Turn): number =>
  Math.min(turn.memory.nextWakeAt ?? Infinity, nextSilenceDeadline(turn), nextTrial(turn));
