import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Manifest } from '../../protocol/archive.ts';

/** The archive that this plane was filled from, if any. Until it is finished the plane does nothing else. */
export const imports = sqliteTable('imports', {
  id: text().primaryKey(),
  /** Null once it is being undone. */
  pages: integer(),
  finished: integer({ mode: 'boolean' }).notNull(),
  manifest: text({ mode: 'json' }).$type<Manifest>().notNull(),
});
export type ImportRow = typeof imports.$inferSelect;
