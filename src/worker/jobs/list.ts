import { and, asc, desc, eq, getTableColumns, gt, inArray, lt, or, sql } from 'drizzle-orm';
import type { JobFilter } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type Database, listOf } from '../db/database.ts';
import { type JobRow, jobs } from './schema.ts';

/** What a runner's token may see: its own jobs, and the queues that it could claim from. */
export interface RunnerScope {
  runner: string;
  queues: string[];
}

// One character more than is shown, so that the reader can tell that a text was cut.
const preview = (text: string) => `substr(${text}, 1, ${LIMITS.previewChars + 1})`;
const payloadPreviews = ['prompt', 'topic', 'command'].map(
  (field) => `'$.${field}', ${preview(`payload->>'${field}'`)}`,
);

export const previewColumns = {
  ...getTableColumns(jobs),
  payload: sql.raw(`json_replace(payload, ${payloadPreviews.join(', ')})`).mapWith(jobs.payload),
  output: sql<string | null>`${sql.raw(preview('output'))}`,
  lastMessage: sql<string | null>`${sql.raw(preview('last_message'))}`,
  inputs: sql`'[]'`.mapWith(jobs.inputs),
  checkpoint: sql<null>`NULL`,
  parent: sql<null>`NULL`,
};

export async function listJobs(
  db: Database,
  { status, type, runner, q, order, cursor, limit = LIMITS.pageDefault }: JobFilter,
  scope?: RunnerScope,
): Promise<{ rows: JobRow[]; nextCursor: string | null }> {
  const [direction, beyond] = order === 'asc' ? [asc, gt] : [desc, lt];
  const found = await db
    .select(previewColumns)
    .from(jobs)
    .where(
      and(
        status?.length ? inArray(jobs.status, [...new Set(status)]) : undefined,
        type && eq(jobs.type, type),
        runner ? eq(jobs.runnerName, runner) : undefined,
        // Not LIKE: D1 limits a pattern to 50 bytes, and % in a search must mean itself.
        q ? sql`instr(lower(${jobs.title}), lower(${q})) > 0` : undefined,
        cursor ? beyond(jobs.seq, Number(cursor)) : undefined,
        scope && or(eq(jobs.runnerName, scope.runner), inArray(jobs.queue, listOf(scope.queues))),
      ),
    )
    .orderBy(direction(jobs.seq))
    .limit(limit + 1);
  const rows = found.slice(0, limit);
  return { rows, nextCursor: found.length > limit ? String(rows.at(-1)?.seq) : null };
}
