// Which jobs a caller may read. A runner's token sees its runner's jobs and those that it could claim.
import type { Job } from '../../protocol/job.ts';
import { needsOfQueue } from '../../protocol/needs.ts';
import { optionsFor, unmetNeeds } from '../../protocol/obstacles.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import type { Database } from '../db/database.ts';
import { queueFronts } from '../dispatch/store.ts';
import { newRunner } from '../fleet/rules.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { runnerNamed } from '../fleet/store.ts';
import type { RouteContext } from '../http/route.ts';
import { withCurrentAdvice } from './advice.ts';
import type { RunnerScope } from './list.ts';
import { jobRecord } from './record.ts';
import type { JobRow } from './schema.ts';
import { findJob } from './store.ts';

async function claimTest(db: Database, name: string): Promise<(queue: string) => boolean> {
  const runner = (await runnerNamed(db, name)) ?? newRunner(name);
  return (queue) => unmetNeeds(optionsFor(needsOfQueue(queue), [runner], { now: 0 })).length === 0;
}

export async function scopeOf({ db, caller: { runner } }: RouteContext): Promise<RunnerScope | undefined> {
  if (runner === null) return undefined;
  const [canClaim, fronts] = await Promise.all([claimTest(db, runner), queueFronts(db)]);
  return { runner, queues: fronts.map(({ queue }) => queue).filter(canClaim) };
}

export async function readableJob({ db, caller: { runner } }: RouteContext, id: string): Promise<JobRow> {
  const job = await findJob(db, id);
  if (runner === null || job.runnerName === runner) return job;
  if (job.queue !== null && (await claimTest(db, runner))(job.queue)) return job;
  throw problem('forbidden', `Job ${shortId(job.id)} is not for the runner "${runner}", whose token this is.`);
}

const holderOf = (db: Database, { boundTo }: JobRow) => (boundTo === null ? undefined : runnerNamed(db, boundTo));

async function recordWith(db: Database, stored: JobRow, holder: RunnerRow | undefined): Promise<Job> {
  const [job = stored] = await withCurrentAdvice(db, [stored]);
  return jobRecord(job, () => !holder?.online);
}

export const recordOf = async (db: Database, job: JobRow): Promise<Job> => recordWith(db, job, await holderOf(db, job));

/** A record's `output` is no further behind than this. A dashboard has the job's stream for that. */
const OUTPUT_LAG_MS = 15_000;

export async function currentRecord(context: RouteContext, id: string): Promise<Job> {
  const { db, caller, coordinator } = context;
  let stored = await readableJob(context, id);
  const holder = await holderOf(db, stored);
  const mayLag = stored.status === 'running' && Date.now() - stored.updatedAt > OUTPUT_LAG_MS;
  if (mayLag && holder?.isQuiet && caller.expiresAt === undefined) {
    await coordinator.flush(holder.name, stored.id).catch(() => {});
    stored = await findJob(db, stored.id);
  }
  return recordWith(db, stored, holder);
}
