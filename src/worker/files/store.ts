import { and, count, eq, inArray, notInArray, sql } from 'drizzle-orm';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import { fileParts, fileUses } from './schema.ts';

export const savePart = (db: Database, part: typeof fileParts.$inferInsert): Write =>
  asWrite(
    db,
    db
      .insert(fileParts)
      .values(part)
      .onConflictDoUpdate({ target: fileParts.id, set: { uploadedAt: part.uploadedAt } }),
  );

export const saveUse = (db: Database, jobSeq: number, partId: string): Write =>
  asWrite(db, db.insert(fileUses).values({ jobSeq, partId }).onConflictDoNothing());

export const keepOnlyUses = (db: Database, jobSeq: number, ids: string[]): Write =>
  asWrite(db, db.delete(fileUses).where(and(eq(fileUses.jobSeq, jobSeq), notInArray(fileUses.partId, listOf(ids)))));

export async function sizesOf(db: Database, ids: string[]): Promise<Map<string, number>> {
  const { id, bytes } = fileParts;
  const rows = await db
    .select({ id, bytes })
    .from(fileParts)
    .where(inArray(id, listOf(ids)));
  return new Map(rows.map((row) => [row.id, row.bytes]));
}

export const heldBy = (db: Database, jobSeq: number) =>
  db
    .select({ parts: count(), bytes: sql<number>`total(${fileParts.bytes})` })
    .from(fileUses)
    .innerJoin(fileParts, eq(fileParts.id, fileUses.partId))
    .where(eq(fileUses.jobSeq, jobSeq))
    .get();

export const partOf = (db: Database, jobSeq: number, id: string) =>
  db
    .select({ data: fileParts.data })
    .from(fileUses)
    .innerJoin(fileParts, eq(fileParts.id, fileUses.partId))
    .where(and(eq(fileUses.jobSeq, jobSeq), eq(fileUses.partId, id)))
    .get();

const isLoose = (uploadedBy: number) => sql`uploaded_at <= ${uploadedBy}
  AND NOT EXISTS (SELECT 1 FROM file_uses WHERE part_id = file_parts.id)
  AND file_parts.id NOT IN (
    SELECT atom FROM schedules, json_tree(schedules.job, '$.payload.attachments') WHERE atom IS NOT NULL)`;

/** Parts that no job and no schedule has. */
export async function looseParts(db: Database, uploadedBy: number, limit: number): Promise<string[]> {
  const rows = await db.select({ id: fileParts.id }).from(fileParts).where(isLoose(uploadedBy)).limit(limit);
  return rows.map(({ id }) => id);
}

/** It looks again, since the same commit may give one of them to a job. */
export const deleteLoose = (db: Database, ids: string[], uploadedBy: number): Write =>
  asWrite(db, db.delete(fileParts).where(and(inArray(fileParts.id, listOf(ids)), isLoose(uploadedBy))));
