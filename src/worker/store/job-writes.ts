import { columnName, insertRows, overTuples, TUPLES } from './bulk.ts';
import type { Database, Write } from './database.ts';
import { type JobRow, jobs } from './schema/jobs.ts';

/**
 * Columns to name only where they have changed: SQLite rewrites the index of every column that is named, and the
 * output is long. Jobs that agree on these share one statement, which keeps a turn within D1's limit on queries.
 */
const COSTLY = ['status', 'queue', 'wakeAt', 'lockedFolder', 'completedAt', 'runnerName', 'output'] as const;

export const insertJobs = (db: Database, rows: JobRow[]): Write[] => insertRows(db, jobs, rows);

/**
 * Writes the changed fields of each job, if its row still has the version that was read. A row that has moved on gets
 * a null version, which the schema refuses, so the whole batch rolls back with the events that went with it.
 */
export function updateJobs(db: Database, changes: Map<JobRow, Set<keyof JobRow>>): Write[] {
  const alike = Map.groupBy(changes, ([, fields]) => COSTLY.filter((field) => fields.has(field)).join());
  return [...alike.values()].flatMap((group) => {
    const fields = [...new Set(group.flatMap(([, changed]) => [...changed]))].sort();
    const statement = `
      UPDATE jobs SET
        version = CASE WHEN jobs.version = change.value->>1 THEN jobs.version + 1 END,
        ${fields.map((field, place) => `${columnName(field)} = change.value->>${place + 2}`).join(', ')}
      FROM ${TUPLES} AS change WHERE jobs.seq = change.value->>0`;
    return overTuples(
      db,
      statement,
      group.map(([job]) => [job.seq, job.version, ...fields.map((field) => job[field])]),
    );
  });
}
