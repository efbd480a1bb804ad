// How each table goes into an archive. A test fails for a table of the database that no feature lists.
import { getTableColumns, getTableName } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { SQLiteTable } from 'drizzle-orm/sqlite-core';

export interface StoredTable {
  name: string;
  columns: string[];
  /** An SQL condition for the rows that may still change. */
  live: string;
  kind: 'history' | 'setup' | 'local';
}

const stored = (table: SQLiteTable, kind: StoredTable['kind'], live = 'true'): StoredTable => ({
  name: getTableName(table),
  columns: Object.keys(getTableColumns(table)).map(toSnakeCase),
  live,
  kind,
});

/** A plane that has rows here has a past of its own, and takes no import. */
export const historyTable = (table: SQLiteTable, live?: string) => stored(table, 'history', live);

/** History whose rows never change. */
export const appendOnlyTable = (table: SQLiteTable) => stored(table, 'history', 'false');

/** An archive's rows join the plane's own here, and replace those with the same key. */
export const setupTable = (table: SQLiteTable) => stored(table, 'setup');

/** Its rows mean nothing on another plane, so no archive has them. */
export const localTable = (table: SQLiteTable) => stored(table, 'local');
