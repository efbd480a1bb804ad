import { max } from 'drizzle-orm';
import type { Database } from './database.ts';
import { runningJobs } from './job-lookup.ts';
import { nextWake, queueFronts } from './queues.ts';
import { allRunners } from './runners.ts';
import { jobs } from './schema/jobs.ts';
import { settingRows, toSettings } from './settings.ts';

/** All that the coordinator keeps in memory, read in one transaction. It does not grow with history or backlog. */
export async function readSnapshot(db: Database) {
  const [runners, running, fronts, [wake], [last], settings] = await db.batch([
    allRunners(db),
    runningJobs(db),
    queueFronts(db),
    nextWake(db),
    db.select({ seq: max(jobs.seq) }).from(jobs),
    settingRows(db),
  ]);
  return {
    runners,
    running,
    fronts,
    nextWakeAt: wake?.at ?? null,
    lastSeq: last?.seq ?? 0,
    settings: toSettings(settings),
  };
}
export type Snapshot = Awaited<ReturnType<typeof readSnapshot>>;
