// Puts what a cycle has to tell into the outbox, so that it is committed with the change that it tells of.

import { type Cycle, perCycle } from '../engine/cycle.ts';
import type { Duty } from '../engine/duty.ts';
import { fleetOf } from '../fleet/book.ts';
import { jobsOf } from '../jobs/book.ts';
import { liveJobs } from '../jobs/live.ts';
import type { JobRow } from '../jobs/schema.ts';
import { topicsOf } from '../streams/topics.ts';
import { iso } from '../time.ts';
import { targetsOf } from './commands.ts';
import { newWebhookId } from './signature.ts';
import { addToOutbox, lastLimitedLeases, outboxTimer } from './store.ts';
import { jobNews, type News, offlineNews } from './wording.ts';

const newsOf = perCycle((): News[] => []);

/** The news of jobs and runners is found by `fillOutbox` itself. Any other comes through here. */
export function notify(cycle: Cycle, news: News): void {
  newsOf(cycle).push(news);
}

/** A run speaks for its tasks and a change for its landing, and an imported job ended long ago. */
const hasJustEnded = ({ status, runId, errand, completedAt }: JobRow, now: number): boolean =>
  status !== 'cancelled' && runId === null && errand === null && completedAt === now;

/** A job that is turned away again, with no answer from the model since the last time, is still in the same wait. */
async function newlyLimited(cycle: Cycle, limited: JobRow[]): Promise<JobRow[]> {
  const repeaters = limited.filter(({ leases }) => leases.length > 1).map(({ seq }) => seq);
  if (repeaters.length === 0) return limited;
  const lastLimited = await lastLimitedLeases(cycle.db, repeaters);
  return limited.filter(({ seq, leases }) => {
    const lease = lastLimited.get(seq);
    return !lease || leases.slice(lease).some(({ answered }) => answered);
  });
}

async function fill(cycle: Cycle): Promise<boolean> {
  const { now } = cycle;
  const moved = [...jobsOf(cycle).moved];
  const ended = moved.filter((job) => hasJustEnded(job, now));
  const limited = moved.filter(({ status, updatedAt }) => status === 'rate_limited' && updatedAt === now);
  const offline = [...fleetOf(cycle).flipped].filter(({ online }) => !online);
  if (ended.length + limited.length + offline.length + newsOf(cycle).length === 0) return false;
  const targets = [...(await targetsOf(cycle)).values()];
  if (targets.length === 0) return false;

  const news = [
    ...ended.map((job) => jobNews(job.status === 'done' ? 'done' : 'failed', jobsOf(cycle).record(job))),
    ...(await newlyLimited(cycle, limited)).map((job) => jobNews('rate_limited', jobsOf(cycle).record(job))),
    ...offline.map((runner) => offlineNews(runner, liveJobs(cycle).runningOn(runner.name).size)),
    ...newsOf(cycle),
  ];
  const entries = news.flatMap(({ type, data }) => {
    const takers = targets.filter(
      ({ events }) => type === 'database_filling' || events.some((event) => event === type),
    );
    for (const { busyUntil, waitUntil } of takers) outboxTimer.dueBy(cycle, Math.max(now, busyUntil, waitUntil));
    const notification = { type, timestamp: iso(now), data };
    return takers.length > 0 ? { webhookId: newWebhookId(), notification, targetIds: takers.map(({ id }) => id) } : [];
  });
  if (entries.length === 0) return false;
  cycle.write(...addToOutbox(cycle.db, entries));
  topicsOf(cycle).add('notifications');
  return true;
}

export const fillOutbox: Duty = { name: 'queue notifications', phase: 'news', perform: fill };
