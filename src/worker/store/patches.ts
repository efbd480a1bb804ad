import { eq } from 'drizzle-orm';
import { insertRows } from './bulk.ts';
import type { Database, Write } from './database.ts';
import { patches } from './schema/jobs.ts';

export const savePatch = (db: Database, jobSeq: number, text: string): Write[] =>
  insertRows(db, patches, [{ jobSeq, text }], 'jobSeq');

export const patchOf = async (db: Database, jobSeq: number): Promise<string | undefined> =>
  (await db.select().from(patches).where(eq(patches.jobSeq, jobSeq)).get())?.text;
