// Which jobs a caller may read. A runner's token sees its runner's jobs and those that it could claim.
import type { Job } from '../../protocol/job.ts';
import { needsOfQueue } from '../../protocol/needs.ts';
import { optionsFor, unmetNeeds } from '../../protocol/obstacles.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import { queueFronts } from '../dispatch/store.ts';
import { newRunner } from '../fleet/rules.ts';
import { runnerNamed } from '../fleet/store.ts';
import type { RouteContext } from '../http/route.ts';
import { withCurrentAdvice } from './advice.ts';
import type { RunnerScope } from './list.ts';
import { heldJobRecord } from './record.ts';
import type { JobRow } from './schema.ts';
import { findHeldJob, type HeldJob, rereadJob } from './store.ts';

async function claimTest(db: Database, name: string): Promise<(queue: string) => boolean> {
  const runner = (await runnerNamed(db, name)) ?? newRunner(name);
  return (queue) => unmetNeeds(optionsFor(needsOfQueue(queue), [runner], { now: 0 })).length === 0;
}

export async function scopeOf({ db, caller: { runner } }: RouteContext): Promise<RunnerScope | undefined> {
  if (runner === null) return undefined;
  const [canClaim, fronts] = await Promise.all([claimTest(db, runner), queueFronts(db)]);
  return { runner, queues: fronts.map(({ queue }) => queue).filter(canClaim) };
}

export async function readableHeldJob({ db, caller: { runner } }: RouteContext, id: string): Promise<HeldJob> {
  const found = await findHeldJob(db, id);
  const { job } = found;
  if (runner === null || job.runnerName === runner) return found;
  if (job.queue !== null && (await claimTest(db, runner))(job.queue)) return found;
  throw problem('forbidden', `Job ${shortId(job.id)} is not for the runner "${runner}", whose token this is.`);
}

export const readableJob = async (context: RouteContext, id: string): Promise<JobRow> =>
  (await readableHeldJob(context, id)).job;

async function advisedRecord(db: Database, { job: stored, holder }: HeldJob): Promise<Job> {
  const [job = stored] = await withCurrentAdvice(db, [stored]);
  return heldJobRecord({ job, holder });
}

export async function recordOf(db: Database, job: JobRow): Promise<Job> {
  const holder = job.boundTo === null ? undefined : await runnerNamed(db, job.boundTo);
  return advisedRecord(db, { job, holder: holder ?? null });
}

/** A record's `output` is no further behind than this. A dashboard has the job's stream for that. */
const OUTPUT_LAG_MS = 15_000;

export async function currentRecord(context: RouteContext, id: string): Promise<Job> {
  const { db, caller, coordinator } = context;
  const found = await readableHeldJob(context, id);
  const { job, holder } = found;
  const mayLag = job.status === 'running' && Date.now() - job.updatedAt > OUTPUT_LAG_MS;
  if (!mayLag || !holder?.isQuiet || caller.expiresAt !== undefined) return advisedRecord(db, found);
  await coordinator.flush(holder.name, job.id).catch(() => {});
  return advisedRecord(db, await rereadJob(db, job));
}
