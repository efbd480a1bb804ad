import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** Sign-ins to the dashboard. A link's row becomes a cookie's when the link is used. */
export const sessions = sqliteTable(
  'sessions',
  {
    hash: text().primaryKey(),
    kind: text({ enum: ['link', 'cookie'] }).notNull(),
    tokenId: text().notNull(),
    expiresAt: integer().notNull(),
  },
  (session) => [index('sessions_by_expiry').on(session.expiresAt)],
);
export type SessionRow = typeof sessions.$inferSelect;
