import { and, eq, gt, inArray, lte, min, sql } from 'drizzle-orm';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import type { TaskFilter } from '../../protocol/run.ts';
import { shortId } from '../../protocol/text.ts';
import { sha256 } from '../secrets.ts';
import { insertRows } from './bulk.ts';
import { asWrite, type Database, listOf, type Write } from './database.ts';
import { runSteps, type StepRow } from './schema/runs.ts';

// SQLite uses a partial index only if the query spells its condition out.
const IS_PENDING = sql`status = 'pending'`;

/** It follows from the key, so that one query finds the steps of many runs. */
export const effectIdOf = async (runId: string, key: string): Promise<string> =>
  (await sha256(`${runId}:${key}`)).slice(0, 16);

const steps = (db: Database) => db.select().from(runSteps);

export const stepsWithIds = (db: Database, ids: string[]): Promise<StepRow[]> =>
  steps(db).where(inArray(runSteps.id, listOf(ids)));

export async function findStep(db: Database, runId: string, idOrKey: string): Promise<StepRow> {
  const name = idOrKey.trim();
  const rows = await stepsWithIds(db, [name.toLowerCase(), await effectIdOf(runId, name)]);
  const step = rows.find((row) => row.runId === runId);
  if (step) return step;
  const id = shortId(runId);
  throw problem(
    'not_found',
    `Run ${id} has no step with the id or key ${quoted(name)}. See them: bifrost task:list ${id}`,
  );
}

export const stepsOfJobs = (db: Database, jobIds: string[]): Promise<StepRow[]> =>
  steps(db).where(and(IS_PENDING, inArray(runSteps.jobId, listOf(jobIds))));

export const pendingSteps = (db: Database, runId: string): Promise<StepRow[]> =>
  steps(db).where(and(IS_PENDING, eq(runSteps.runId, runId)));

/** Breakpoints first, since they are the ones that wait for a person. */
export const firstPendingSteps = (db: Database, runId: string, limit: number): Promise<StepRow[]> =>
  steps(db)
    .where(and(IS_PENDING, eq(runSteps.runId, runId)))
    .orderBy(sql`kind <> 'breakpoint'`, runSteps.firstSeq)
    .limit(limit);

export const unsuccessfulSteps = (db: Database, runId: string): Promise<StepRow[]> =>
  steps(db).where(and(eq(runSteps.runId, runId), inArray(runSteps.status, ['failed', 'cancelled'])));

export const allSteps = (db: Database, runId: string) => steps(db).where(eq(runSteps.runId, runId));

export const stepPage = (
  db: Database,
  runId: string,
  { status, cursor = 0 }: TaskFilter,
  limit: number,
): Promise<StepRow[]> =>
  steps(db)
    .where(and(eq(runSteps.runId, runId), gt(runSteps.firstSeq, cursor), status && eq(runSteps.status, status)))
    .orderBy(runSteps.firstSeq)
    .limit(limit);

export async function dueSleeps(db: Database, now: number, limit: number) {
  const [due, [next]] = await db.batch([
    steps(db).where(lte(runSteps.wakeAt, now)).orderBy(runSteps.wakeAt).limit(limit),
    db
      .select({ at: min(runSteps.wakeAt) })
      .from(runSteps)
      .where(gt(runSteps.wakeAt, now)),
  ]);
  return { due, nextWakeAt: next?.at ?? null };
}

export const saveSteps = (db: Database, rows: StepRow[]): Write[] => insertRows(db, runSteps, rows, 'id');

export const deleteSteps = (db: Database, runId: string): Write =>
  asWrite(db, db.delete(runSteps).where(eq(runSteps.runId, runId)));
