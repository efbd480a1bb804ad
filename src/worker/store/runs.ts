import { and, desc, gte, inArray, isNotNull, lt, sql } from 'drizzle-orm';
import { quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import type { RunFilter } from '../../protocol/run.ts';
import { insertRows } from './bulk.ts';
import { type Database, listOf, type Write } from './database.ts';
import { type RunRow, runSteps, runs } from './schema/runs.ts';

// SQLite uses a partial index only if the query spells its condition out.
const IS_AWAKE = sql`awake = 1`;

/** The end of the first sleep. While any run is awake it is 0, so that a coordinator that has just woken reads them. */
export const nextRunWake = (db: Database) =>
  db
    .select({
      at: sql<number | null>`CASE WHEN EXISTS (SELECT 1 FROM ${runs} WHERE ${IS_AWAKE}) THEN 0
        ELSE (SELECT min(wake_at) FROM ${runSteps} WHERE ${isNotNull(runSteps.wakeAt)}) END`.as('at'),
    })
    .from(sql`(SELECT 1)`);

/** A run, and where its journal really ends. That is further than the run says only after an edit by hand. */
export interface StoredRun {
  run: RunRow;
  lastSeq: number;
  lastHash: string;
}

const ofLastEvent = (column: string) =>
  sql.raw(`(SELECT ${column} FROM run_events WHERE run_id = runs.id ORDER BY seq DESC LIMIT 1)`);

const storedRuns = (db: Database) =>
  db
    .select({
      run: runs,
      lastSeq: sql<number>`coalesce(${ofLastEvent('seq')}, 0)`.as('last_seq'),
      lastHash: sql<string>`coalesce(${ofLastEvent('hash')}, '')`.as('last_hash'),
    })
    .from(runs);

export const awakeRunRows = (db: Database): Promise<StoredRun[]> => storedRuns(db).where(IS_AWAKE);

export const runsWithIds = (db: Database, ids: string[]) => storedRuns(db).where(inArray(runs.id, listOf(ids)));

/** The run with this id, or with an id that starts so if there is only one. */
export async function findStoredRun(db: Database, typed: string): Promise<StoredRun> {
  const prefix = typed.trim().toLowerCase();
  const [found, other] = prefix
    ? await storedRuns(db)
        .where(and(gte(runs.id, prefix), lt(runs.id, `${prefix}~`)))
        .limit(2)
    : [];
  if (!found) throw problem('not_found', `No run has the id ${quoted(typed)}. See the runs with: bifrost run:list`);
  if (!other) return found;
  const detail = `More than one run's id starts with ${quoted(typed)}, such as ${found.run.id} and ${other.run.id}. Give more of it.`;
  throw problem('ambiguous_id', detail);
}

export const findRun = async (db: Database, typed: string): Promise<RunRow> => (await findStoredRun(db, typed)).run;

export async function listRuns(db: Database, { state, cursor, limit = LIMITS.pageDefault }: RunFilter) {
  const [createdAt, id] = cursor?.split('-') ?? [];
  const rows = await db
    .select()
    .from(runs)
    .where(
      and(
        state?.length ? inArray(runs.state, state) : undefined,
        cursor ? sql`(${runs.createdAt}, ${runs.id}) < (${Number(createdAt)}, ${id})` : undefined,
      ),
    )
    .orderBy(desc(runs.createdAt), desc(runs.id))
    .limit(limit + 1);
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), nextCursor: last ? `${last.createdAt}-${last.id}` : null };
}

export const saveRuns = (db: Database, rows: RunRow[]): Write[] => insertRows(db, runs, rows, 'id');
