import { eq, inArray, isNotNull, or } from 'drizzle-orm';
import type { Row } from '../../protocol/archive.ts';
import { jsonBytes } from '../../protocol/text.ts';
import { insertRows, overTuples, TUPLES } from '../db/bulk.ts';
import { asWrite, type Database, type Write } from '../db/database.ts';
import type { StoredTable } from '../db/tables.ts';
import { runners } from '../fleet/schema.ts';
import { jobs } from '../jobs/schema.ts';
import { type ImportRow, imports } from './schema.ts';
import { columnList } from './tables.ts';

/** Quoted inside JSON, a larger row could pass D1's limit for one value. */
const LARGE_ROW_BYTES = 1_000_000;
const UNDO_ROWS = 500;

export const unfinishedImports = (db: Database) =>
  db.select({ id: imports.id }).from(imports).where(eq(imports.finished, false));

export const readImport = (db: Database): Promise<ImportRow | undefined> => db.select().from(imports).get();

export const saveImport = (db: Database, row: ImportRow): Write[] => insertRows(db, imports, [row], 'id');

export const deleteImport = (db: Database): Write => asWrite(db, db.delete(imports));

/** The names of the tables that show a past. */
export async function tablesWithHistory(db: Database, tables: StoredTable[]): Promise<string[]> {
  const history = tables.filter(({ kind }) => kind === 'history').map(({ name }) => name);
  const probes = history.map((name) => `EXISTS (SELECT 1 FROM ${name}) AS ${name}`);
  const found = await db.$client.prepare(`SELECT ${probes.join(', ')}`).first();
  return history.filter((name) => found?.[name]);
}

/** The names must be known ones: they become part of the statement. */
export function storeRows(db: Database, table: string, columns: string[], rows: Row[]): Write[] {
  const insert = `INSERT OR REPLACE INTO ${table} (${columnList(columns)})`;
  const { large = [], small = [] } = Object.groupBy(rows, (row) =>
    jsonBytes(row) > LARGE_ROW_BYTES ? 'large' : 'small',
  );
  const fromJson = columns.map((_, place) => `value->>${place}`).join(', ');
  return [
    ...overTuples(db, `${insert} SELECT ${fromJson} FROM ${TUPLES}`, small),
    ...large.map((row) => db.$client.prepare(`${insert} VALUES (${columns.map(() => '?').join(', ')})`).bind(...row)),
  ];
}

/** No runner has been heard here yet, and the time in the archive must not count as silence against its jobs. */
export const awaitRunners = (db: Database, now: number): Write =>
  asWrite(
    db,
    db
      .update(runners)
      .set({ online: false, lastHeartbeatAt: now })
      .where(
        or(
          eq(runners.online, true),
          inArray(runners.name, db.select({ name: jobs.boundTo }).from(jobs).where(isNotNull(jobs.boundTo))),
        ),
      ),
  );

export const deleteSomeRows = (db: Database, table: string): Write =>
  db.$client.prepare(`DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} LIMIT ${UNDO_ROWS})`);
