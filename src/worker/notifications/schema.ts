import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Notification, NotificationEvent, NotificationFormat } from '../../protocol/notification.ts';

export const targets = sqliteTable('targets', {
  id: text().primaryKey(),
  name: text().notNull(),
  url: text().notNull(),
  token: text(),
  secret: text().notNull(),
  format: text().$type<NotificationFormat>().notNull(),
  events: text({ mode: 'json' }).$type<NotificationEvent[]>().notNull(),
  /** Where the admin reached the plane when adding it. Links to the dashboard start so. */
  planeOrigin: text().notNull(),
  /** Rises when an admin changes it, so that a late failure of the old settings does not count against the new. */
  revision: integer().notNull(),
  /** A burst of deliveries is under way. If the coordinator is evicted in the middle, the next starts at this time. */
  busyUntil: integer().notNull(),
  /** Attempts in a row that found the receiver down, and the end of the wait that follows. */
  failures: integer().notNull(),
  waitUntil: integer().notNull(),
  lastDeliveredAt: integer(),
  lastError: text(),
  createdAt: integer().notNull(),
});
export type TargetRow = typeof targets.$inferSelect;

/** A notification that one target has yet to accept. */
export const outbox = sqliteTable(
  'outbox',
  {
    seq: integer().primaryKey(),
    targetId: text().notNull(),
    webhookId: text().notNull(),
    /** How often the receiver has turned down this one notification. Only then is `dueAt` not 0. */
    refusals: integer().notNull(),
    dueAt: integer().notNull(),
    notification: text({ mode: 'json' }).$type<Notification>().notNull(),
  },
  (row) => [index('outbox_by_target').on(row.targetId, row.dueAt)],
);
export type OutboxRow = typeof outbox.$inferSelect;
