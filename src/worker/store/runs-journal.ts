// The journal is only ever inserted into, and its primary key refuses a second event in the same place.
import { asc, desc, sql } from 'drizzle-orm';
import type { JournalFilter } from '../../protocol/run.ts';
import { RUN_LIMITS } from '../../protocol/run-limits.ts';
import { insertRows } from './bulk.ts';
import type { Database, Write } from './database.ts';
import { type RunEventRow, runEvents } from './schema/runs.ts';

export const PAGE_BYTES = 2_000_000;

export const appendRunEvents = (db: Database, rows: RunEventRow[]): Write[] => insertRows(db, runEvents, rows);

/** The events past the cursor, up to a count and to about `PAGE_BYTES`. */
export async function journalPage(db: Database, runId: string, filter: JournalFilter) {
  const { order, cursor, limit = RUN_LIMITS.pageEvents } = filter;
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
