import { sql } from 'drizzle-orm';
import { check, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Role } from '../../../protocol/token.ts';

export const tokens = sqliteTable(
  'tokens',
  {
    id: text().primaryKey(),
    /** SHA-256 of the secret, which is random enough to need no salt. */
    hash: text().notNull().unique(),
    name: text().notNull(),
    role: text().$type<Role>().notNull(),
    runner: text(),
    createdAt: integer().notNull(),
    revokedAt: integer(),
  },
  () => [check('runner_token_has_runner', sql`(role = 'runner') = (runner IS NOT NULL)`)],
);
export type TokenRow = typeof tokens.$inferSelect;
