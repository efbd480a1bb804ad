import { and, eq, gt, inArray, lte, sql } from 'drizzle-orm';
import type { Notification } from '../../protocol/notification.ts';
import { insertRows, overTuples, TUPLES } from '../db/bulk.ts';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import { Timer } from '../engine/timer.ts';
import { type OutboxRow, outbox, type TargetRow, targets } from './schema.ts';

const frontAt = sql<number | null>`(SELECT min(due_at) FROM outbox WHERE target_id = targets.id)`;

export const nextDelivery = (db: Database) =>
  db.select({ at: sql<number | null>`min(max(busy_until, wait_until, ${frontAt}))` }).from(targets);

/** For each target, when its first notification is due, or null if it has none. */
export const outboxFronts = (db: Database) => db.select({ id: targets.id, frontAt }).from(targets);

export const allTargets = (db: Database): Promise<TargetRow[]> => db.select().from(targets);

export const targetsWithBacklog = (db: Database) =>
  db
    .select({
      target: targets,
      frontAt,
      backlog: sql<number>`(SELECT count(*) FROM outbox WHERE target_id = targets.id)`,
    })
    .from(targets)
    .orderBy(targets.name);
export type TargetWithBacklog = Awaited<ReturnType<typeof targetsWithBacklog>>[number];

export const saveTargets = (db: Database, rows: TargetRow[]): Write[] => insertRows(db, targets, rows, 'id');

export const deleteTarget = (db: Database, id: string): Write[] => [
  asWrite(db, db.delete(outbox).where(eq(outbox.targetId, id))),
  asWrite(db, db.delete(targets).where(eq(targets.id, id))),
];

/** Each notification travels once, and D1 makes the row for each of its targets. */
export const addToOutbox = (
  db: Database,
  entries: { webhookId: string; notification: Notification; targetIds: string[] }[],
): Write[] =>
  overTuples(
    db,
    `INSERT INTO outbox (target_id, webhook_id, refusals, due_at, notification)
     SELECT target.value, entry.value->>0, 0, 0, entry.value->>1
     FROM ${TUPLES} AS entry, json_each(entry.value->2) AS target`,
    entries.map(({ webhookId, notification, targetIds }) => [webhookId, notification, targetIds]),
  );

export const dueInOutbox = (db: Database, targetId: string, now: number, limit: number): Promise<OutboxRow[]> =>
  db
    .select()
    .from(outbox)
    .where(and(eq(outbox.targetId, targetId), lte(outbox.dueAt, now)))
    .orderBy(outbox.dueAt, outbox.seq)
    .limit(limit);

// SQLite reuses the `seq` of a deleted row, so these name a row by its target and its webhook id as well.
const rowsOf = (targetId: string, rows: OutboxRow[]) =>
  and(
    inArray(outbox.seq, listOf(rows.map(({ seq }) => seq))),
    inArray(outbox.webhookId, listOf(rows.map(({ webhookId }) => webhookId))),
    sql`+${outbox.targetId} = ${targetId}`,
  );

export const removeFromOutbox = (db: Database, targetId: string, rows: OutboxRow[]): Write =>
  asWrite(db, db.delete(outbox).where(rowsOf(targetId, rows)));

export const setAside = (db: Database, row: OutboxRow, dueAt: number): Write =>
  asWrite(
    db,
    db
      .update(outbox)
      .set({ dueAt, refusals: row.refusals + 1 })
      .where(rowsOf(row.targetId, [row])),
  );

export const recallSetAside = (db: Database, targetId: string): Write =>
  asWrite(
    db,
    db
      .update(outbox)
      .set({ dueAt: 0, refusals: 0 })
      .where(and(eq(outbox.targetId, targetId), gt(outbox.dueAt, 0))),
  );

/** By `seq`, the lease under which each of the jobs was last rate-limited, as far as D1 knows. */
export async function lastLimitedLeases(db: Database, jobSeqs: number[]): Promise<Map<number, number | null>> {
  const rows = await db.all<{ seq: number; lease: number | null }>(sql`
    SELECT job.value AS seq, (
      SELECT data->>'lease' FROM events WHERE job_seq = job.value AND type = 'start' AND seq < (
        SELECT seq FROM events WHERE job_seq = job.value AND type = 'rate_limited' ORDER BY seq DESC LIMIT 1
      ) ORDER BY seq DESC LIMIT 1
    ) AS lease FROM json_each(${JSON.stringify(jobSeqs)}) AS job`);
  return new Map(rows.map(({ seq, lease }) => [seq, lease]));
}

export const outboxTimer = new Timer(nextDelivery);
