import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** One row: how far retention has come. It is kept here so that no job pays for a column or an index. */
export const retention = sqliteTable('retention', {
  id: integer().primaryKey(),
  dueAt: integer().notNull(),
  /** Logs have expired up to this job, in the order in which jobs ended. */
  logsEndedAt: integer().notNull(),
  logsJobSeq: integer().notNull(),
  /** The jobs up to there whose logs were spared, because unfinished work needed them. */
  spared: text({ mode: 'json' }).$type<number[]>().notNull(),
  /** The newest job's number, which stays taken when its record has gone. */
  lastJobSeq: integer().notNull(),
});
export type RetentionRow = typeof retention.$inferSelect;
