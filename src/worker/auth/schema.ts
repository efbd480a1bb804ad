import { sql } from 'drizzle-orm';
import { check, index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Role } from '../../protocol/token.ts';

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

/** Sign-ins to the dashboard. A link's row becomes a cookie's when the link is used. */
export const signIns = sqliteTable(
  'sessions',
  {
    hash: text().primaryKey(),
    kind: text({ enum: ['link', 'cookie'] }).notNull(),
    tokenId: text().notNull(),
    expiresAt: integer().notNull(),
  },
  (signIn) => [index('sessions_by_expiry').on(signIn.expiresAt)],
);
export type SignInRow = typeof signIns.$inferSelect;
