import { type Moment, type NumberedRows, PAGE_BYTES, PAGE_ROWS, type Row } from '../../protocol/archive.ts';
import type { Database } from '../db/database.ts';
import type { StoredTable } from '../db/tables.ts';
import { columnList } from './tables.ts';

/** Of one table. The coordinator holds them all in memory, and hands them on as one value. */
const LIVE_BYTES = 8_000_000;
const NO_LIMIT = -1;

/**
 * The rows after an id that meet a condition, up to the one that reaches a size. It walks from row to row, so it reads
 * none that it does not give.
 */
function rowsUpTo({ name, columns }: StoredTable, condition: string, after: number, rows: number, bytes: number) {
  const size = columns.map((column) => `ifnull(length(CAST(next."${column}" AS BLOB)), 4)`).join(' + ');
  return `
    WITH RECURSIVE walk (walked_id, walked_bytes, walked_rows) AS (
      SELECT ${after}, 0, 0
      UNION ALL
      SELECT next.rowid, walked_bytes + ${size}, walked_rows + 1 FROM walk JOIN ${name} AS next
      ON next.rowid = (SELECT rowid FROM ${name} WHERE rowid > walked_id AND ${condition} ORDER BY rowid LIMIT 1)
      WHERE walked_bytes < ${bytes} AND walked_rows <> ${rows})
    SELECT walked_id, walked_bytes, ${columnList(columns)} FROM walk CROSS JOIN ${name} ON ${name}.rowid = walked_id
    WHERE walked_rows > 0 ORDER BY walked_id`;
}

type Walked = { walked_id: number; walked_bytes: number } & Record<string, Row[number]>;

const numbered = ({ columns }: StoredTable, walked: Walked[]): NumberedRows => ({
  ids: walked.map((row) => row.walked_id),
  rows: walked.map((row) => columns.map((column) => row[column] ?? null)),
});

export async function readPage(db: Database, table: StoredTable, after: number, through: number) {
  const query = rowsUpTo(table, `rowid <= ${through}`, after, PAGE_ROWS, PAGE_BYTES);
  return numbered(table, (await db.$client.prepare(query).all<Walked>()).results);
}

/** One transaction, so it shows every table at the same instant. */
export async function readMoment(db: Database, archived: StoredTable[]) {
  const extents = archived.flatMap(({ name }) => [
    `(SELECT count(*) FROM ${name}) AS "count of ${name}"`,
    `(SELECT max(rowid) FROM ${name}) AS "last of ${name}"`,
  ]);
  const queries = archived.map((table) => rowsUpTo(table, table.live, 0, NO_LIMIT, LIVE_BYTES));
  const [extent, ...walks] = await db.$client.batch<Walked>(
    [`SELECT ${extents.join(', ')}`, ...queries].map((query) => db.$client.prepare(query)),
  );
  const measure = (what: string) => Number(extent?.results[0]?.[what]);
  const tables: Moment['tables'] = Object.fromEntries(
    archived.map((table, place) => [
      table.name,
      { lastId: measure(`last of ${table.name}`), live: numbered(table, walks[place]?.results ?? []) },
    ]),
  );
  return {
    tables,
    contents: archived.map(({ name, columns }) => ({ name, columns, rowCount: measure(`count of ${name}`) })),
    isExact: walks.every(({ results }) => (results.at(-1)?.walked_bytes ?? 0) < LIVE_BYTES),
  };
}
