import { integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Backend } from '../../protocol/backends.ts';

export const dailyUsage = sqliteTable(
  'daily_usage',
  {
    day: text().notNull(),
    backend: text().$type<Backend>().notNull(),
    /** Empty for the CLI's own default, since a key cannot be null. */
    model: text().notNull(),
    leases: integer().notNull(),
    unpriced: integer().notNull(),
    inputTokens: integer().notNull(),
    outputTokens: integer().notNull(),
    cachedTokens: integer().notNull(),
    /** The sum of the costs that were reported. Null if none was. */
    costUsd: real(),
  },
  (usage) => [primaryKey({ columns: [usage.day, usage.backend, usage.model] })],
);
export type DailyUsageRow = typeof dailyUsage.$inferSelect;
