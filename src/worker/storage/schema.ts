import { integer, sqliteTable } from 'drizzle-orm/sqlite-core';

/** One row, once the database has been nearly full. */
export const storageWarning = sqliteTable('storage_warning', {
  id: integer().primaryKey(),
  toldAt: integer().notNull(),
});
