import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Iteration } from '../../protocol/loop.ts';
import type { SessionLoop } from '../../protocol/session-loop.ts';

export const loops = sqliteTable(
  'loops',
  {
    sessionId: text().primaryKey(),
    secret: text().notNull(),
    iterations: integer().notNull(),
    maxIterations: integer().notNull(),
    recent: text({ mode: 'json' }).$type<Iteration[]>().notNull(),
    stopReason: text().$type<NonNullable<SessionLoop['stopReason']>>(),
    /** The folder's, at the start of the current iteration. */
    fingerprint: text().notNull(),
    createdAt: integer().notNull(),
    /** While it goes on, also the start of the current iteration. */
    updatedAt: integer().notNull(),
    task: text().notNull(),
  },
  (loop) => [index('loops_by_update').on(loop.updatedAt)],
);
export type LoopRow = typeof loops.$inferSelect;
