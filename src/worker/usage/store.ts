import { gte, sql } from 'drizzle-orm';
import { columnName, overTuples, TUPLES } from '../db/bulk.ts';
import type { Database, Write } from '../db/database.ts';
import { type DailyUsageRow, dailyUsage, type LeaseUsage } from './schema.ts';

export const usageSince = (db: Database, day: string): Promise<DailyUsageRow[]> =>
  db.select().from(dailyUsage).where(gte(dailyUsage.day, day)).orderBy(sql`day, backend, model`);

const AMOUNTS = ['leases', 'unpriced', 'inputTokens', 'outputTokens', 'cachedTokens', 'costUsd'] as const;

/** Null only if both are. */
const plus = (one: string, other: string): string => `coalesce(${one} + ${other}, ${one}, ${other})`;

const COLUMNS = AMOUNTS.map(columnName);
/** A token's name has no quote in it, so it can stand in a path. */
const PERSON = `'$."' || (SELECT key FROM json_each(excluded.people)) || '"'`;
const PERSONS_SUMS = AMOUNTS.map(
  (amount) => `'${amount}', ${plus(`people ->> (${PERSON} || '.${amount}')`, `excluded.${columnName(amount)}`)}`,
);
const ADD = `
  INSERT INTO daily_usage (day, backend, model, people, ${COLUMNS.join(', ')})
  SELECT value->>0, value->>1, value->>2, value->>3, ${COLUMNS.map((_, place) => `value->>${place + 4}`).join(', ')}
  FROM ${TUPLES} WHERE true
  ON CONFLICT DO UPDATE SET
    ${COLUMNS.map((column) => `${column} = ${plus(column, `excluded.${column}`)}`).join(', ')},
    people = iif(excluded.people IS NULL, people,
      json_set(coalesce(people, '{}'), ${PERSON}, json_object(${PERSONS_SUMS.join(', ')})))`;

export const addDailyUsage = (db: Database, rows: LeaseUsage[]): Write[] =>
  overTuples(
    db,
    ADD,
    rows.map(({ day, backend, model, createdBy, ...spent }) => [
      ...[day, backend, model, createdBy === null ? null : { [createdBy]: spent }],
      ...AMOUNTS.map((amount) => spent[amount]),
    ]),
  );
