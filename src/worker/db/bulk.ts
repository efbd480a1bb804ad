// Many rows in one statement. They travel as one JSON parameter, since D1 allows only 100 parameters.
import { getTableColumns, getTableName } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { SQLiteTable } from 'drizzle-orm/sqlite-core';
import { inBatches } from '../../protocol/batches.ts';
import type { Database, Write } from './database.ts';

/** Under D1's 2 MB for one value, even at three bytes a character. A larger row goes alone. */
const PARAMETER_CHARS = 650_000;

/** Each commit names dozens of columns. */
const columnNames = new Map<string, string>();

export function columnName(field: string): string {
  const name = columnNames.get(field) ?? `"${toSnakeCase(field)}"`;
  columnNames.set(field, name);
  return name;
}

/**
 * Where a statement reads its tuples, as `value->>0` and so on. The OFFSET keeps SQLite from flattening the subquery,
 * and so from writing each tuple out as text again for every field that is read from it.
 */
export const TUPLES = '(SELECT value FROM json_each(?) LIMIT -1 OFFSET 0)';

/** Runs `statement`, which reads from `TUPLES`, over the tuples. */
export function overTuples(db: Database, statement: string, tuples: unknown[][]): Write[] {
  const encoded = tuples.map((tuple) => JSON.stringify(tuple));
  return inBatches(encoded, PARAMETER_CHARS, (tuple) => tuple.length + 1).map((batch) =>
    db.$client.prepare(statement).bind(`[${batch.join(',')}]`),
  );
}

/** With `key`, a row replaces the one that has the same value there. */
export function insertRows<Table extends SQLiteTable>(
  db: Database,
  table: Table,
  rows: Table['$inferSelect'][],
  key?: keyof Table['$inferSelect'] & string,
): Write[] {
  if (rows.length === 0) return [];
  const columns = Object.entries(getTableColumns(table));
  // Half of a new job's fields are null, and each field that is named costs SQLite a search of the tuple.
  const fields = columns
    .filter(([field, { hasDefault }]) => hasDefault || rows.some((row) => row[field] !== null))
    .map(([field]) => field);
  const replaced = columns.flatMap(([field]) => (key && field !== key ? columnName(field) : []));
  const statement = `
    INSERT INTO ${getTableName(table)} (${fields.map(columnName).join(', ')})
    SELECT ${fields.map((_, place) => `value->>${place}`).join(', ')} FROM ${TUPLES} WHERE true
    ${key ? `ON CONFLICT (${columnName(key)}) DO UPDATE SET ${replaced.map((name) => `${name} = excluded.${name}`).join(', ')}` : ''}`;
  return overTuples(
    db,
    statement,
    rows.map((row) => fields.map((field) => row[field])),
  );
}
