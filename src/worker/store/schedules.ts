import { sql } from 'drizzle-orm';
import type { Database } from './database.ts';

export const nextTick = (db: Database) => db.select({ at: sql<number | null>`NULL` }).from(sql`(SELECT 1)`);
