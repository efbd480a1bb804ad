import { and, count, eq, inArray, sql } from 'drizzle-orm';
import { insertRows, overTuples, TUPLES } from '../db/bulk.ts';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import { fileParts, fileUses, type PartRow } from './schema.ts';

export const saveParts = (db: Database, parts: PartRow[]): Write[] => insertRows(db, fileParts, parts, 'id');

export const saveUses = (db: Database, uses: [jobSeq: number, partId: string][]): Write[] =>
  overTuples(db, `INSERT OR IGNORE INTO file_uses (job_seq, part_id) SELECT value->>0, value->>1 FROM ${TUPLES}`, uses);

/** All that these jobs keep, but for the parts named with each. */
export const releaseUses = (db: Database, kept: [jobSeq: number, partIds: string[]][]): Write[] =>
  overTuples(
    db,
    `DELETE FROM file_uses WHERE rowid IN (
      SELECT held.rowid FROM ${TUPLES} AS kept CROSS JOIN file_uses AS held ON held.job_seq = kept.value->>0
      WHERE held.part_id NOT IN (SELECT value FROM json_each(kept.value->1)))`,
    kept,
  );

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
