import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** A duty that is left out of the cycles until `retryAt`. */
export interface Fault {
  duty: string;
  error: string;
  since: number;
  failures: number;
  retryAt: number;
}

/** One row. */
export const coordinator = sqliteTable('coordinator', {
  id: integer().primaryKey(),
  /** The fencing token: random, and new each time that a coordinator reads its memory. */
  holder: text().notNull(),
  faults: text({ mode: 'json' }).$type<Fault[]>().notNull(),
});
