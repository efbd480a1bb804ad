// Which tables an archive holds. A test fails for a table of the database that is in neither list.
import { getTableColumns, getTableName } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import type { SQLiteTable } from 'drizzle-orm/sqlite-core';
import { sessions, tokens } from '../auth/schema.ts';
import { runners } from '../fleet/schema.ts';
import { blocks, dependencies, events, jobs, patches, submissions } from '../jobs/schema.ts';
import { loops } from '../loops/schema.ts';
import { outbox, targets } from '../notifications/schema.ts';
import { retention } from '../retention/schema.ts';
import { runEvents, runSteps, runs } from '../runs/schema.ts';
import { schedules } from '../schedules/schema.ts';
import { settings } from '../settings/schema.ts';
import { dailyUsage } from '../usage/schema.ts';
import { imports } from './schema.ts';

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
