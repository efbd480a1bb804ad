import { and, eq, gt } from 'drizzle-orm';
import { insertRows } from './bulk.ts';
import type { Database, Write } from './database.ts';
import { type EventRow, events } from './schema/jobs.ts';

export const appendEvents = (db: Database, rows: EventRow[]): Write[] => insertRows(db, events, rows);

export const eventsAfter = (db: Database, jobSeq: number, after: number, limit: number): Promise<EventRow[]> =>
  db
    .select()
    .from(events)
    .where(and(eq(events.jobSeq, jobSeq), gt(events.seq, after)))
    .orderBy(events.seq)
    .limit(limit);
