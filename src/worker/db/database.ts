import { type SQL, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';

export const openDatabase = (d1: D1Database) => drizzle(d1, { casing: 'snake_case' });
export type Database = ReturnType<typeof openDatabase>;

/** A write that waits to be committed with the others of its cycle. */
export type Write = D1PreparedStatement;

export function asWrite(db: Database, query: { toSQL(): { sql: string; params: unknown[] } }): Write {
  const built = query.toSQL();
  return db.$client.prepare(built.sql).bind(...built.params);
}

/** All of the writes happen, or none. Gives the size of the database after them, in bytes. */
export async function commit(db: Database, writes: Write[]): Promise<number | undefined> {
  return writes.length > 0 ? (await db.$client.batch(writes)).at(-1)?.meta.size_after : undefined;
}

/** A list for `IN`, as one parameter: D1 allows only 100. */
export const listOf = (values: readonly (string | number)[]): SQL =>
  sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;
