// Empties the outbox. Each target is a queue of its own. A cycle only starts a burst of deliveries, and a later cycle
// records how it went, so no receiver can hold up the coordinator or another receiver.
import { backoffMs } from '../backoff.ts';
import type { Cycle } from '../engine/cycle.ts';
import { asProblem } from '../failure.ts';
import { topicsOf } from '../streams/topics.ts';
import { keepTargets, targetsOf } from './commands.ts';
import { type Failure, POST_TIMEOUT_MS, post } from './post.ts';
import type { OutboxRow, TargetRow } from './schema.ts';
import { dueInOutbox, outboxFronts, outboxTimer, removeFromOutbox, setAside } from './store.ts';

// On the free plan an invocation has 50 subrequests and 6 connections. What does not fit waits for the next alarm.
const TARGETS_AT_ONCE = 4;
const POSTS_A_BURST = 4;
const NEXT_ALARM_MS = 100;

/** Between two bursts for one target. Chat services ask for about this pace. */
const PAUSE_MS = 1000;
const LONGEST_BURST_MS = (POSTS_A_BURST + 1) * POST_TIMEOUT_MS;
const FIRST_WAIT_SECONDS = 5;
/** A refused notification will likely be refused again, so it waits this many times as long: up to a day. */
const REFUSAL_PATIENCE = 48;

interface Burst {
  delivered: OutboxRow[];
  failed?: Failure & { row: OutboxRow };
}

async function sendBurst({ db, now }: Cycle, target: TargetRow): Promise<Burst> {
  const delivered: OutboxRow[] = [];
  for (const row of await dueInOutbox(db, target.id, now, POSTS_A_BURST)) {
    const failure = await post(target, row.webhookId, row.notification);
    if (failure) return { delivered, failed: { ...failure, row } };
    delivered.push(row);
  }
  return { delivered };
}

async function recordBurst(cycle: Cycle, sentTo: TargetRow, { delivered, failed }: Burst): Promise<void> {
  const { db, now } = cycle;
  const targets = await targetsOf(cycle);
  const before = targets.get(sentTo.id);
  if (!before) return;
  // The pause also keeps this cycle's timer away from rows whose removal is not committed yet.
  const target = { ...before, busyUntil: now + PAUSE_MS };
  if (delivered.length > 0) {
    cycle.write(removeFromOutbox(db, target.id, delivered));
    Object.assign(target, { failures: 0, lastDeliveredAt: now, lastError: null });
  }
  if (failed && target.revision === sentTo.revision) {
    const { row, error, isRefusal, isGone, notBefore = 0 } = failed;
    const wait = backoffMs(isRefusal ? row.refusals : target.failures, FIRST_WAIT_SECONDS, Math.random());
    if (isGone) cycle.write(removeFromOutbox(db, target.id, [row]));
    else if (isRefusal) cycle.write(setAside(db, row, now + wait * REFUSAL_PATIENCE));
    else Object.assign(target, { failures: target.failures + 1, waitUntil: Math.max(now + wait, notBefore) });
    if (before.lastError === null) cycle.afterCommit(() => console.warn(`[notify] ${target.name}: ${error}`));
    target.lastError = error;
  }
  keepTargets(cycle, targets, [target]);
  outboxTimer.dueBy(cycle, Math.max(target.busyUntil, target.waitUntil));
  topicsOf(cycle).add('notifications');
}

/** A burst that is never recorded is sent again once the target is no longer busy. */
function startBurst(cycle: Cycle, target: TargetRow): void {
  sendBurst(cycle, target)
    .then((burst) => cycle.loop.run((next) => recordBurst(next, target, burst)))
    .catch(asProblem);
}

export const deliver = outboxTimer.duty('deliver notifications', async (cycle) => {
  const { now } = cycle;
  const [targets, fronts] = await Promise.all([targetsOf(cycle), outboxFronts(cycle.db)]);
  const waiting = fronts
    .flatMap(({ id, frontAt }) => {
      const target = targets.get(id);
      return target && frontAt !== null ? { target, at: Math.max(frontAt, target.busyUntil, target.waitUntil) } : [];
    })
    .sort((a, b) => a.at - b.at);
  const started = waiting
    .filter(({ at }) => at <= now)
    .slice(0, TARGETS_AT_ONCE)
    .map(({ target }) => ({ ...target, busyUntil: now + LONGEST_BURST_MS }));
  keepTargets(cycle, targets, started);
  for (const target of started) cycle.afterCommit(() => startBurst(cycle, target));
  const times = [
    ...started.map(({ busyUntil }) => busyUntil),
    ...waiting.slice(started.length).map(({ at }) => Math.max(at, now + NEXT_ALARM_MS)),
  ];
  return times.length > 0 ? Math.min(...times) : null;
});
