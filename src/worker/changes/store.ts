import { and, asc, desc, eq, getTableColumns, gt, inArray, isNull, lt, sql } from 'drizzle-orm';
import { CHANGE_LIMITS, type ChangeState } from '../../protocol/change.ts';
import { overTuples, TUPLES } from '../db/bulk.ts';
import { asWrite, type Database, listOf, type Write } from '../db/database.ts';
import { Timer } from '../engine/timer.ts';
import { pulls } from '../forges/schema.ts';
import { ROWS_AT_ONCE } from '../jobs/endings.ts';
import { IS_UNFILED, type JobRow, jobs, patches } from '../jobs/schema.ts';
import { DAY_MS } from '../time.ts';
import { type ChangeRow, type CommentRow, changePatches, changes, comments } from './schema.ts';

// SQLite uses a partial index only if the query spells its condition out.
const IS_WATCHED = sql`(closed_at IS NULL OR is_unsettled)`;

const select = (db: Database) => db.select().from(changes);

export const landingChanges = (db: Database) => select(db).where(eq(changes.state, 'landing'));

export const openChanges = (db: Database): Promise<ChangeRow[]> =>
  select(db).where(eq(changes.state, 'open')).orderBy(changes.seq).limit(CHANGE_LIMITS.watched);

export const changesWithIds = (db: Database, ids: string[]): Promise<ChangeRow[]> =>
  select(db).where(inArray(changes.id, listOf(ids)));

export const changesOnBranches = (db: Database, places: [runner: string, branch: string][]): Promise<ChangeRow[]> =>
  select(db).where(sql`seq IN (
    SELECT found.seq FROM json_each(${JSON.stringify(places)}) AS place
    CROSS JOIN changes AS found ON found.runner_name = place.value->>0 AND found.branch = place.value->>1
    WHERE found.closed_at IS NULL)`);

export const watchedBy = (db: Database, runner: string): Promise<ChangeRow[]> =>
  select(db)
    .where(and(eq(changes.runnerName, runner), IS_WATCHED))
    .orderBy(desc(changes.seq))
    .limit(CHANGE_LIMITS.watched);

export const unlandedOn = (db: Database, runner: string) =>
  db
    .select({ id: changes.id, commit: changes.commit })
    .from(changes)
    .where(and(inArray(changes.state, ['open', 'landing', 'discarded']), eq(sql`+${changes.runnerName}`, runner)))
    .orderBy(desc(changes.seq))
    .limit(CHANGE_LIMITS.watched);

/** Jobs whose ending no change has taken note of: an earlier release ran them, or the duty that does so failed. */
const OVERLOOKED = sql`
  SELECT seq FROM (SELECT seq FROM jobs WHERE ${IS_UNFILED} ORDER BY seq LIMIT ${sql.raw(String(ROWS_AT_ONCE))})
  UNION ALL SELECT jobs.seq FROM changes, json_each(active_job_ids) AS active CROSS JOIN jobs ON jobs.id = active.value
    WHERE active_job_ids <> '[]' AND jobs.completed_at IS NOT NULL
  UNION ALL SELECT jobs.seq FROM changes CROSS JOIN jobs ON jobs.id = landing_job_id
    WHERE state = 'landing' AND request->>'step' = 'landing' AND jobs.completed_at IS NOT NULL`;

export const overlookedJobs = (db: Database): Promise<JobRow[]> =>
  db.select().from(jobs).where(sql`seq IN (${OVERLOOKED})`).orderBy(jobs.seq).limit(ROWS_AT_ONCE);

export const overlookedTimer = new Timer((db) =>
  db.select({ at: sql<number | null>`CASE WHEN EXISTS (${OVERLOOKED}) THEN 0 END`.as('at') }).from(sql`(SELECT 1)`),
);

/** It leaves the jobs' `updatedAt` alone: nothing has happened to them. */
export const fileUnder = (db: Database, filed: JobRow[]): Write[] =>
  overTuples(
    db,
    `UPDATE jobs SET change_id = filed.value->>1 FROM ${TUPLES} AS filed WHERE jobs.seq = filed.value->>0`,
    filed.map(({ seq, changeId }) => [seq, changeId]),
  );

/** For a query of jobs: its change is still to be reviewed or landed. */
export const isOfOpenChange = sql`EXISTS (SELECT 1 FROM changes WHERE id = jobs.change_id AND closed_at IS NULL)`;

/** For a query of jobs: its change is open or was until after that time, can be restored, or has an open one on top. */
export const isOfLiveChange = (closedAfter: number, now: number) =>
  sql`(EXISTS (SELECT 1 FROM changes WHERE id = jobs.change_id AND (closed_at IS NULL OR closed_at > ${closedAfter}
      OR (state = 'discarded' AND closed_at > ${now - CHANGE_LIMITS.restoreDays * DAY_MS})))
    OR ifnull(jobs.change_id, '') IN (SELECT value FROM changes, json_each(stacked_on) WHERE state IN ('open', 'landing')))`;

const shown = {
  ...getTableColumns(changes),
  // A runner that is offline cannot take back what it has said.
  conflictsWith: sql`(
    SELECT json_group_array(other.id) FROM json_each(changes.conflicts_with) CROSS JOIN changes AS other ON other.id = value
    WHERE other.closed_at IS NULL AND changes.closed_at IS NULL)`.mapWith(changes.conflictsWith),
  unsentComments: sql<number>`(SELECT count(*) FROM comments WHERE change_id = changes.id AND sent_to_job_id IS NULL)`,
};
export type ShownChange = ChangeRow & { unsentComments: number };

export const shownChanges = (db: Database, ids: string[]): Promise<ShownChange[]> =>
  db
    .select(shown)
    .from(changes)
    .where(inArray(changes.id, listOf(ids)));

export async function changePage(
  db: Database,
  states: ChangeState[],
  isOldestFirst: boolean,
  limit: number,
  cursor?: string,
) {
  const [direction, beyond] = isOldestFirst ? [asc, gt] : [desc, lt];
  const found = await db
    .select(shown)
    .from(changes)
    .where(and(inArray(changes.state, states), cursor ? beyond(changes.seq, Number(cursor)) : undefined))
    .orderBy(direction(changes.seq))
    .limit(limit + 1);
  const rows = found.slice(0, limit);
  return { rows, nextCursor: found.length > limit ? String(rows.at(-1)?.seq) : null };
}

export async function patchOfChange(db: Database, { id, commit, head }: ChangeRow): Promise<string | undefined> {
  const found =
    commit === head.commit
      ? db.select({ text: patches.text }).from(patches).where(eq(patches.jobSeq, head.seq))
      : db
          .select({ text: changePatches.text })
          .from(changePatches)
          .where(and(eq(changePatches.changeId, id), eq(changePatches.commit, commit)));
  return (await found.get())?.text;
}

export const commentsOn = (db: Database, changeId: string): Promise<CommentRow[]> =>
  db.select().from(comments).where(eq(comments.changeId, changeId)).orderBy(sql`rowid`);

/** One that is there already stays as it is. */
export async function insertComment(db: Database, comment: CommentRow): Promise<void> {
  await db.insert(comments).values(comment).onConflictDoNothing();
}

export async function deleteUnsentComment(db: Database, id: string): Promise<void> {
  await db.delete(comments).where(and(eq(comments.id, id), isNull(comments.sentToJobId)));
}

export const markSent = (db: Database, sent: CommentRow[], sentToJobId: string): Write =>
  asWrite(
    db,
    db
      .update(comments)
      .set({ sentToJobId })
      .where(inArray(comments.id, listOf(sent.map(({ id }) => id)))),
  );

/** A closed change goes with the record of its first job. */
export const deleteChangesOf = (db: Database, jobSeqs: number[]): Write[] => {
  const isGone = inArray(changes.seq, listOf(jobSeqs));
  const ids = db.select({ id: changes.id }).from(changes).where(isGone);
  return [
    ...[comments, changePatches, pulls].map((table) =>
      asWrite(db, db.delete(table).where(inArray(table.changeId, ids))),
    ),
    asWrite(db, db.delete(changes).where(isGone)),
  ];
};

/** For each text that is a name of jobs, or starts the id of one job alone, the change of the job that it means. */
export async function changeIdsByJob(db: Database, typed: string[]): Promise<Map<string, string | null>> {
  const rows = await db.all<{ typed: string; changeId: string | null }>(sql`
    SELECT value AS typed, (SELECT change_id FROM jobs WHERE seq = coalesce(
      (SELECT max(seq) FROM jobs WHERE name = value),
      (SELECT CASE WHEN count(*) = 1 THEN min(seq) END
        FROM (SELECT seq FROM jobs WHERE jobs.id >= value AND jobs.id < value || '~' LIMIT 2))
    )) AS changeId FROM json_each(${JSON.stringify(typed)}) WHERE value <> ''`);
  return new Map(rows.map((row) => [row.typed, row.changeId]));
}
