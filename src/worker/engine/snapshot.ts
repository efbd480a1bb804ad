import { unfinishedImports } from '../archive/writes.ts';
import type { Database } from '../db/database.ts';
import { nextWake, queueFronts } from '../dispatch/store.ts';
import { allRunners } from '../fleet/store.ts';
import { folderLocks, runningJobs } from '../jobs/store.ts';
import { nextDelivery } from '../notifications/store.ts';
import { lastJobSeq, nextExpiry } from '../retention/store.ts';
import { nextRunWake } from '../runs/store.ts';
import { nextTick } from '../schedules/store.ts';
import { settingRows, toSettings } from '../settings/store.ts';

/** For each of the coordinator's timers, the query for its earliest time, as one row `{ at }` or none. */
const TIMER_QUERIES = {
  jobs: nextWake,
  schedules: nextTick,
  runs: nextRunWake,
  outbox: nextDelivery,
  retention: nextExpiry,
};
export type TimerName = keyof typeof TIMER_QUERIES;

/** All that the coordinator keeps in memory, read in one transaction. It does not grow with history or backlog. */
export async function readSnapshot(db: Database) {
  const [runners, running, fronts, locks, [last], imports, settings, ...times] = await db.batch([
    allRunners(db),
    runningJobs(db),
    queueFronts(db),
    folderLocks(db),
    lastJobSeq(db),
    unfinishedImports(db),
    settingRows(db),
    ...Object.values(TIMER_QUERIES).map((query) => query(db)),
  ]);
  const dueAt = Object.fromEntries(
    Object.keys(TIMER_QUERIES).map((name, place) => [name, times[place]?.[0]?.at ?? null]),
  );
  return {
    runners,
    running,
    fronts,
    locks,
    dueAt: dueAt as Record<TimerName, number | null>,
    lastSeq: last?.seq ?? 0,
    isImporting: imports.length > 0,
    settings: toSettings(settings),
  };
}
export type Snapshot = Awaited<ReturnType<typeof readSnapshot>>;
