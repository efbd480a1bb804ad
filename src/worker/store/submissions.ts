import { and, eq } from 'drizzle-orm';
import { insertRows } from './bulk.ts';
import type { Database, Write } from './database.ts';
import { type SubmissionRow, submissions } from './schema/jobs.ts';

export const findSubmission = (db: Database, tokenId: string, key: string): Promise<SubmissionRow | undefined> =>
  db
    .select()
    .from(submissions)
    .where(and(eq(submissions.tokenId, tokenId), eq(submissions.key, key)))
    .get();

export const insertSubmissions = (db: Database, rows: SubmissionRow[]): Write[] => insertRows(db, submissions, rows);
