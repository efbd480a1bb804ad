// Puts what a turn has to tell into the outbox, so that it is committed with the change that it tells of.

import type { Turn } from '../engine/cycle.ts';
import type { JobRow } from '../jobs/schema.ts';
import { brokenSchedules } from '../schedules/commands.ts';
import { iso } from '../time.ts';
import { changeTarget, createTarget, removeTarget, targetsOf } from './commands.ts';
import { newWebhookId } from './signature.ts';
import { addToOutbox, lastLimitedLeases } from './store.ts';
import { brokenScheduleNews, jobNews, offlineNews, runNews } from './wording.ts';

export { outboxTimer } from './deliveries.ts';

export const notificationCommands = { createTarget, changeTarget, removeTarget };

/** A run speaks for its tasks, and an imported job ended long ago. */
const hasJustEnded = ({ status, runId, completedAt }: JobRow, now: number): boolean =>
  status !== 'cancelled' && runId === null && completedAt === now;

/** A job that is turned away again, with no answer from the model since the last time, is still in the same wait. */
async function newlyLimited(turn: Turn, limited: JobRow[]): Promise<JobRow[]> {
  const repeaters = limited.filter(({ leases }) => leases.length > 1).map(({ seq }) => seq);
  if (repeaters.length === 0) return limited;
  const lastLimited = await lastLimitedLeases(turn.db, repeaters);
  return limited.filter(({ seq, leases }) => {
    const lease = lastLimited.get(seq);
    return !lease || leases.slice(lease).some(({ answered }) => answered);
  });
}

export async function fillOutbox(turn: Turn): Promise<void> {
  const { now, notices } = turn;
  const moved = [...turn.moved];
  const ended = moved.filter((job) => hasJustEnded(job, now));
  const limited = moved.filter(({ status, updatedAt }) => status === 'rate_limited' && updatedAt === now);
  const offline = [...turn.flipped].filter(({ online }) => !online);
  const broken = brokenSchedules(turn);
  if (ended.length + limited.length + offline.length + broken.length + notices.length === 0) return;
  const targets = [...(await targetsOf(turn)).values()];
  if (targets.length === 0) return;

  const news = [
    ...ended.map((job) => jobNews(job.status === 'done' ? 'done' : 'failed', turn.record(job))),
    ...(await newlyLimited(turn, limited)).map((job) => jobNews('rate_limited', turn.record(job))),
    ...offline.map((runner) => offlineNews(runner, turn.memory.runningOn(runner.name).size)),
    ...broken.map(brokenScheduleNews),
    ...notices.map(runNews),
  ];
  const entries = news.flatMap(({ type, data }) => {
    const takers = targets.filter(({ events }) => events.some((event) => event === type));
    for (const { busyUntil, waitUntil } of takers) turn.dueBy('outbox', Math.max(now, busyUntil, waitUntil));
    const notification = { type, timestamp: iso(now), data };
    return takers.length > 0 ? { webhookId: newWebhookId(), notification, targetIds: takers.map(({ id }) => id) } : [];
  });
  if (entries.length === 0) return;
  turn.write(...addToOutbox(turn.db, entries));
  turn.topics.add('notifications');
}
