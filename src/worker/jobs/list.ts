import { and, asc, desc, eq, getTableColumns, gt, gte, inArray, lt, or, type SQL, sql } from 'drizzle-orm';
import type { JobFilter } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { idStartIn } from '../../protocol/search.ts';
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
  messages:
    sql`iif(messages IS NULL, NULL, (SELECT json_group_array(json_set(value, '$.text', '')) FROM json_each(messages)))`.mapWith(
      jobs.messages,
    ),
  answer: sql<null>`NULL`,
  parent: sql`iif(parent IS NULL, NULL, '{"task":"","output":""}')`.mapWith(jobs.parent),
};

/** For a view that shows only the jobs' states. It never reaches the pages that their long texts are on. */
export const jobsWithoutTexts = (db: Database, ids: string[]): Promise<JobRow[]> =>
  db
    .select({
      ...previewColumns,
      payload: sql`'{}'`.mapWith(jobs.payload),
      output: sql<null>`NULL`,
      lastMessage: sql<null>`NULL`,
    })
    .from(jobs)
    .where(inArray(jobs.id, listOf(ids)));

/** Each is one more level of an SQL expression, and D1 allows 100. */
const FOLDED_LETTERS = 70;

/** SQLite knows the case of ASCII only, so it is told that of the other letters in the search. */
function matchesSearch(typed: string): SQL | undefined {
  const search = typed.trim().normalize();
  const folds = [...new Set(search + search.toUpperCase() + search.toLowerCase())]
    .map((letter) => [letter, letter.toUpperCase().toLowerCase()] as const)
    .filter(([letter, small]) => letter > '\x7f' && letter !== small)
    .slice(0, FOLDED_LETTERS);
  // The letters are literals, since D1 allows 100 parameters. None of them is a quote.
  const folded = (text: SQL) =>
    folds.reduce(
      (inner, [letter, small]) => sql`replace(${inner}, ${sql.raw(`'${letter}', '${small}'`)})`,
      sql`lower(${text})`,
    );
  const idStart = idStartIn(search);
  return or(
    // Not LIKE: D1 limits a pattern to 50 bytes, and % in a search must mean itself.
    sql`instr(${folded(sql`${jobs.title} || char(10) || coalesce(${jobs.name}, '')`)}, ${folded(sql`${search}`)}) > 0`,
    idStart ? sql`instr(${jobs.id}, ${idStart}) = 1` : undefined,
  );
}

export async function listJobs(
  db: Database,
  { status, type, runner, parent, createdBy, since, q, order, cursor, limit = LIMITS.pageDefault }: JobFilter,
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
        parent ? eq(jobs.parentId, parent) : undefined,
        // No index serves this, since one would cost every job another row written.
        createdBy ? eq(jobs.createdBy, createdBy) : undefined,
        since ? gte(jobs.completedAt, Date.parse(since)) : undefined,
        q ? matchesSearch(q) : undefined,
        cursor ? beyond(jobs.seq, Number(cursor)) : undefined,
        scope && or(eq(jobs.runnerName, scope.runner), inArray(jobs.queue, listOf(scope.queues))),
      ),
    )
    .orderBy(direction(jobs.seq))
    .limit(limit + 1);
  const rows = found.slice(0, limit);
  return { rows, nextCursor: found.length > limit ? String(rows.at(-1)?.seq) : null };
}
