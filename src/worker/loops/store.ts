import { and, desc, eq, isNull, lt } from 'drizzle-orm';
import type { Database } from '../db/database.ts';
import { type LoopRow, loops } from './schema.ts';

export const latestLoops = (db: Database, limit: number): Promise<LoopRow[]> =>
  db.select().from(loops).orderBy(desc(loops.updatedAt)).limit(limit);

export const loopOf = (db: Database, sessionId: string): Promise<LoopRow | undefined> =>
  db.select().from(loops).where(eq(loops.sessionId, sessionId)).get();

/** Also deletes the loops that nothing has touched since `keptSince`. */
export async function replaceLoop(db: Database, loop: LoopRow, keptSince: number): Promise<void> {
  await db.batch([
    db.delete(loops).where(lt(loops.updatedAt, keptSince)),
    db.insert(loops).values(loop).onConflictDoUpdate({ target: loops.sessionId, set: loop }),
  ]);
}

const goesOn = ({ sessionId, secret }: LoopRow) =>
  and(eq(loops.sessionId, sessionId), eq(loops.secret, secret), isNull(loops.stopReason));

/** Changes nothing if the loop has ended, or is not in this iteration. */
export async function saveIteration(
  db: Database,
  loop: LoopRow,
  iteration: number,
  change: Partial<LoopRow>,
): Promise<void> {
  await db
    .update(loops)
    .set(change)
    .where(and(goesOn(loop), eq(loops.iterations, iteration - 1)));
}

export async function markCancelled(db: Database, loop: LoopRow, now: number): Promise<void> {
  await db.update(loops).set({ stopReason: 'cancelled', updatedAt: now }).where(goesOn(loop));
}
