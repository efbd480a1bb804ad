// Two instances of a Durable Object can overlap in a deploy or a partition, and the platform fences only their own
// storage. So an instance claims D1 in the transaction that reads its memory, and each commit checks that claim.
import { asWrite, type Database, type Write } from '../db/database.ts';
import { coordinator, type Fault } from './schema.ts';

export const claimDatabase = (db: Database, holder: string) =>
  db
    .insert(coordinator)
    .values({ id: 1, holder, faults: [] })
    .onConflictDoUpdate({ target: coordinator.id, set: { holder } })
    .returning();

/** It writes nothing while the claim holds. Otherwise it breaks a constraint, which rolls the whole batch back. */
export const requireClaim = (db: Database, holder: string): Write =>
  db.$client.prepare('UPDATE coordinator SET holder = NULL WHERE holder <> ?').bind(holder);

export const saveFaults = (db: Database, faults: Fault[]): Write => asWrite(db, db.update(coordinator).set({ faults }));

export const storedFaults = async (db: Database): Promise<Fault[]> =>
  (await db.select().from(coordinator).get())?.faults ?? [];
