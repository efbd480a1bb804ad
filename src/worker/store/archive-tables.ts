// Which tables an archive holds. A test fails for a table of the database that is in neither list.
import { getTableColumns, getTableName } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { SQLiteTable } from 'drizzle-orm/sqlite-core';
import { imports } from './schema/archive.ts';
import { blocks, dependencies, events, jobs, patches, submissions } from './schema/jobs.ts';
import { loops } from './schema/loops.ts';
import { outbox, targets } from './schema/outbox.ts';
import { retention } from './schema/retention.ts';
import { runners } from './schema/runners.ts';
import { runEvents, runSteps, runs } from './schema/runs.ts';
import { schedules } from './schema/schedules.ts';
import { sessions } from './schema/sessions.ts';
import { settings } from './schema/settings.ts';
import { tokens } from './schema/tokens.ts';
import { dailyUsage } from './schema/usage.ts';

export interface ArchivedTable {
  name: string;
  columns: string[];
  /** An SQL condition for the rows that may still change. */
  live: string;
  /** A plane that has rows here has a past of its own, and takes no import. */
  isHistory: boolean;
}

const ALL = 'true';
const NONE = 'false';

const history = (table: SQLiteTable, live: string): ArchivedTable => ({
  name: getTableName(table),
  columns: Object.keys(getTableColumns(table)).map(toSnakeCase),
  live,
  isHistory: true,
});

/** An archive's rows join the plane's own here, and replace those with the same key. */
const setup = (table: SQLiteTable): ArchivedTable => ({ ...history(table, ALL), isHistory: false });

/** Setup comes last, so that an import that is undone has seldom reached it. */
export const ARCHIVED: ArchivedTable[] = [
  history(jobs, 'completed_at IS NULL'),
  history(events, NONE),
  history(blocks, NONE),
  history(patches, NONE),
  history(dependencies, NONE),
  history(submissions, NONE),
  // A run that has failed can be taken on again.
  history(runs, ALL),
  history(runSteps, "run_id IN (SELECT id FROM runs WHERE state NOT IN ('completed', 'cancelled'))"),
  history(runEvents, NONE),
  history(schedules, ALL),
  history(dailyUsage, ALL),
  setup(loops),
  setup(targets),
  setup(outbox),
  setup(runners),
  setup(tokens),
  setup(settings),
  setup(retention),
];

/** A sign-in belongs to one plane's address and admin token, and an import to the plane that made it. */
export const LEFT_OUT: string[] = [sessions, imports].map(getTableName);

export const archivedTable = (name: string): ArchivedTable | undefined => ARCHIVED.find((table) => table.name === name);

export const columnList = (columns: string[]): string => columns.map((column) => `"${column}"`).join(', ');
