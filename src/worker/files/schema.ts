import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Pieces of files. Jobs that have the same file share its rows. */
export const fileParts = sqliteTable('file_parts', {
  /** The SHA-256 of `data`. */
  id: text().primaryKey(),
  bytes: integer().notNull(),
  uploadedAt: integer().notNull(),
  /** Base64, since D1 carries a blob as a JSON array of numbers. Last, so that reading the rest skips its pages. */
  data: text().notNull(),
});

export type PartRow = typeof fileParts.$inferSelect;

/** The parts that a job keeps, and that can be read through it. */
export const fileUses = sqliteTable('file_uses', { jobSeq: integer().notNull(), partId: text().notNull() }, (use) => [
  primaryKey({ columns: [use.jobSeq, use.partId] }),
  index('file_uses_by_part').on(use.partId),
]);
