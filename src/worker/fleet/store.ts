import { eq } from 'drizzle-orm';
import { asWrite, type Database, type Write } from '../db/database.ts';
import { runningCounts } from '../jobs/store.ts';
import { type RunnerRow, runners } from './schema.ts';

export const allRunners = (db: Database) => db.select().from(runners).orderBy(runners.name);

export const runnerNamed = (db: Database, name: string): Promise<RunnerRow | undefined> =>
  db.select().from(runners).where(eq(runners.name, name)).get();

/** Every runner, and how many jobs each is running. */
export async function runnersWithLoad(db: Database) {
  const [rows, counts] = await db.batch([allRunners(db), runningCounts(db)]);
  const loads = new Map(counts.map(({ runner, jobs }) => [runner, jobs]));
  return { runners: rows, loadOf: (runner: RunnerRow) => loads.get(runner.name) ?? 0 };
}

export async function offlineRunnerNames(db: Database): Promise<Set<string>> {
  const rows = await db.select({ name: runners.name }).from(runners).where(eq(runners.online, false));
  return new Set(rows.map(({ name }) => name));
}

export const deleteRunner = (db: Database, name: string): Write =>
  asWrite(db, db.delete(runners).where(eq(runners.name, name)));
