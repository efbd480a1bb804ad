import {
  and,
  asc,
  between,
  count,
  desc,
  eq,
  gt,
  gte,
  inArray,
  isNotNull,
  isNull,
  lt,
  lte,
  min,
  sql,
} from 'drizzle-orm';
import { quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import type { JournalFilter, RunFilter, TaskFilter } from '../../protocol/runs/api.ts';
import type { EventData } from '../../protocol/runs/journal.ts';
import { effectIdSource } from '../../protocol/runs/names.ts';
import { shortId } from '../../protocol/text.ts';
import { insertRows } from '../db/bulk.ts';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import { Timer } from '../engine/timer.ts';
import { sha256 } from '../secrets.ts';
import { happeningOf } from './journal.ts';
import {
  IS_OPEN_BREAKPOINT,
  type RunEventRow,
  type RunRow,
  runEvents,
  runSteps,
  runs,
  type StepRow,
} from './schema.ts';

// SQLite uses a partial index only if the query spells its condition out.
const IS_AWAKE = sql`awake = 1`;
const IS_PENDING = sql`status = 'pending'`;

/** When the first step is due. While any run is awake it is 0, so that a coordinator that has just woken reads them. */
const nextRunWake = (db: Database) =>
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

/** It follows from the key, so that one query finds the steps of many runs. */
export const effectIdOf = async (runId: string, key: string): Promise<string> =>
  (await sha256(effectIdSource(runId, key))).slice(0, 16);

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

/** Up to `each` of every run. Breakpoints come first, since they are the ones that wait for a person. */
export const firstPendingSteps = (db: Database, runIds: string[], each: number): Promise<StepRow[]> =>
  steps(db)
    .where(sql`rowid IN (
      SELECT step.rowid FROM json_each(${JSON.stringify(runIds)}) AS run CROSS JOIN run_steps AS step ON step.rowid IN (
        SELECT rowid FROM run_steps WHERE ${IS_PENDING} AND run_id = run.value
        ORDER BY kind <> 'breakpoint', first_seq LIMIT ${each}))`)
    .orderBy(sql`kind <> 'breakpoint'`, runSteps.firstSeq);

/** The newest first. A run that has failed waits for nobody's approval. */
export const pendingBreakpoints = (db: Database, limit: number) =>
  db
    .select({
      runId: runSteps.runId,
      processId: runs.processId,
      effectId: runSteps.id,
      key: runSteps.key,
      question: runSteps.title,
      requestedAt: runSteps.requestedAt,
    })
    .from(runSteps)
    .crossJoin(runs)
    .where(and(IS_OPEN_BREAKPOINT, eq(runs.id, runSteps.runId), isNull(runs.completedAt)))
    .orderBy(desc(runSteps.requestedAt), desc(sql`run_steps.rowid`))
    .limit(limit);

export const stepCounts = (db: Database, runIds: string[]) =>
  db
    .select({ runId: runSteps.runId, status: runSteps.status, steps: count() })
    .from(runSteps)
    .where(inArray(runSteps.runId, listOf(runIds)))
    .groupBy(runSteps.runId, runSteps.status);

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

export async function dueSteps(db: Database, now: number, limit: number) {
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

// The journal is only ever inserted into, and its primary key refuses a second event in the same place.

export const PAGE_BYTES = 2_000_000;

export const appendRunEvents = (db: Database, rows: RunEventRow[]): Write[] => insertRows(db, runEvents, rows);

/** The events past the cursor, up to a count and to about `PAGE_BYTES`. */
export async function journalPage(db: Database, runId: string, filter: JournalFilter) {
  const { order, cursor, limit = LIMITS.pageEvents } = filter;
  const isReversed = order === 'desc';
  const direction = sql.raw(isReversed ? 'DESC' : 'ASC');
  const isPast = isReversed ? sql`seq < ${cursor ?? Number.MAX_SAFE_INTEGER}` : sql`seq > ${cursor ?? 0}`;
  const rows = await db
    .select()
    .from(runEvents)
    .where(
      sql`rowid IN (
        SELECT id FROM (
          SELECT id, sum(bytes) OVER (ORDER BY seq ${direction}) - bytes AS before FROM (
            SELECT rowid AS id, seq, bytes FROM run_events WHERE run_id = ${runId} AND ${isPast}
            ORDER BY seq ${direction} LIMIT ${limit})
        ) WHERE before < ${PAGE_BYTES})`,
    )
    .orderBy((isReversed ? desc : asc)(runEvents.seq));
  return { rows, isFull: rows.length === limit || rows.reduce((sum, { bytes }) => sum + bytes, 0) >= PAGE_BYTES };
}

export async function* wholeJournal(db: Database, runId: string): AsyncGenerator<RunEventRow> {
  for (let cursor: number | undefined = 0; cursor !== undefined; ) {
    const { rows, isFull }: Awaited<ReturnType<typeof journalPage>> = await journalPage(db, runId, { cursor });
    yield* rows;
    cursor = isFull ? rows.at(-1)?.seq : undefined;
  }
}

/** A join, because SQLite would answer `(run_id, seq) IN` by reading the run's whole journal. */
export const eventsAt = (db: Database, places: [runId: string, seq: number | null][]): Promise<RunEventRow[]> =>
  db
    .select()
    .from(runEvents)
    .where(sql`rowid IN (
        SELECT event.rowid FROM json_each(${JSON.stringify(places)}) AS place
        CROSS JOIN run_events AS event ON event.run_id = place.value->>0 AND event.seq = place.value->>1)`);

/** What was asked for, by effect id, of those pending steps that have a schema. */
export async function schemaRequests(
  db: Database,
  rows: StepRow[],
): Promise<Map<string, EventData['EFFECT_REQUESTED']>> {
  const wanted = rows.filter(({ hasSchema, status }) => hasSchema && status === 'pending');
  const found =
    wanted.length > 0
      ? await eventsAt(
          db,
          wanted.map((step) => [step.runId, step.requestSeq]),
        )
      : [];
  return new Map(
    found.map(happeningOf).flatMap(({ type, data }) => (type === 'EFFECT_REQUESTED' ? [[data.effectId, data]] : [])),
  );
}

/** Each request and result of a step, without their values. */
export const stepHistory = (db: Database, { id, runId, firstSeq, requestSeq, resultSeq }: StepRow) =>
  db
    .select({
      type: runEvents.type,
      at: runEvents.at,
      jobId: sql<string | null>`data->>'jobId'`,
      /** In a request, why the one before it did not stand. */
      error: sql<string | null>`coalesce(data->>'error', data->>'reason')`,
    })
    .from(runEvents)
    .where(
      and(
        eq(runEvents.runId, runId),
        between(runEvents.seq, firstSeq, resultSeq ?? requestSeq),
        sql`CASE WHEN type LIKE 'EFFECT%' AND json_valid(data) THEN data->>'effectId' = ${id} END`,
      ),
    )
    .orderBy(runEvents.seq);

export const stepTimer = new Timer(nextRunWake, true);

/** For a query of jobs: a run waits for this one's result. */
export const isPendingTask = sql`EXISTS (SELECT 1 FROM run_steps WHERE job_id = jobs.id AND run_steps.status = 'pending')`;
