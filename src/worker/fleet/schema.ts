import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Hold, RunnerProfile } from '../../protocol/runner.ts';

// No column that a heartbeat writes is indexed: D1 bills each index touched as a row written.
export const runners = sqliteTable('runners', {
  name: text().primaryKey(),
  online: integer({ mode: 'boolean' }).notNull(),
  draining: integer({ mode: 'boolean' }).notNull(),
  lastHeartbeatAt: integer().notNull(),
  /** After the plane's own outage, silence counts against the runner only from this time on. */
  graceUntil: integer().notNull(),
  /** Null for a runner that claims its jobs by PATCH. */
  spoolId: text(),
  profile: text({ mode: 'json' }).$type<RunnerProfile>().notNull(),
  holds: text({ mode: 'json' }).$type<Hold[]>().notNull(),
  /** Rises whenever one of its changes moves. It is here so that a heartbeat reads no other row to learn of that. */
  changesRevision: integer(),
  /** When a job that had waited for a person came to wait for it instead, while it was offline. */
  awaitedSince: integer(),
  /** Its heartbeats are on its socket, which the coordinator has, so `lastHeartbeatAt` may be behind. */
  isQuiet: integer({ mode: 'boolean' }),
});
export type RunnerRow = typeof runners.$inferSelect;
