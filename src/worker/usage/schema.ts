import { integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Backend } from '../../protocol/backends.ts';
import type { DailyUsage } from '../../protocol/usage-report.ts';
import { json } from '../db/columns.ts';

export type Spent = Omit<DailyUsage, 'day' | 'backend' | 'model'>;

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
    /** The part of each person, by `createdBy`. It is a column and no table, so that a lease writes no further row. */
    people: json<Record<string, Spent>>(),
  },
  (usage) => [primaryKey({ columns: [usage.day, usage.backend, usage.model] })],
);
export type DailyUsageRow = typeof dailyUsage.$inferSelect;

/** What one lease adds to a row. */
export type LeaseUsage = Omit<DailyUsageRow, 'people'> & { createdBy: string | null };
