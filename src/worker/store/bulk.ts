// Many rows in one statement. They travel as one JSON parameter, since D1 allows only 100 parameters.
import { getTableColumns, getTableName } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { SQLiteTable } from 'drizzle-orm/sqlite-core';
import { inBatches } from '../../protocol/batches.ts';
import type { Database, Write } from './database.ts';

/** Under D1's 2 MB for one value, even at three bytes a character. A larger row goes alone. */
const PARAMETER_CHARS = 650_000;

const columnNames: Record<string, string> = {};

export function columnName(field: string): string {
  columnNames[field] ??= `"${toSnakeCase(field)}"`;
  return columnNames[field];
}

/** Runs `statement` over the tuples. It reads them from `json_each(?)`, as `value->>0` and so on. */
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
  const fields = Object.keys(getTableColumns(table));
  const replaced = fields.filter((field) => field !== key).map(columnName);
  const statement = `
    INSERT INTO ${getTableName(table)} (${fields.map(columnName).join(', ')})
    SELECT ${fields.map((_, place) => `value->>${place}`).join(', ')} FROM json_each(?) WHERE true
    ${key ? `ON CONFLICT (${columnName(key)}) DO UPDATE SET ${replaced.map((name) => `${name} = excluded.${name}`).join(', ')}` : ''}`;
  return overTuples(
    db,
    statement,
    rows.map((row) => fields.map((field) => row[field])),
  );
}
