import { and, sql } from 'drizzle-orm';
import type { Question } from '../../protocol/talk.ts';
import type { Database } from '../db/database.ts';
import { IS_ASKING, type JobRow, jobs } from '../jobs/schema.ts';

/** The most open questions that one answer settles, and that the inbox looks at. */
const QUESTIONS_AT_ONCE = 500;

export const jobsAsking = (db: Database, text: string): Promise<JobRow[]> =>
  db
    .select()
    .from(jobs)
    .where(and(IS_ASKING, sql`question->>'text' = ${JSON.stringify(text)}->>'$'`))
    .orderBy(jobs.seq)
    .limit(QUESTIONS_AT_ONCE);

export const openQuestions = (db: Database) =>
  db
    .select({ id: jobs.id, title: jobs.title, question: sql`question`.mapWith((json): Question => JSON.parse(json)) })
    .from(jobs)
    .where(IS_ASKING)
    .orderBy(jobs.seq)
    .limit(QUESTIONS_AT_ONCE);
