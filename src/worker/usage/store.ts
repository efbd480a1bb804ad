import { gte, sql } from 'drizzle-orm';
import { overTuples, TUPLES } from '../db/bulk.ts';
import type { Database, Write } from '../db/database.ts';
import { type DailyUsageRow, dailyUsage } from './schema.ts';

export const usageSince = (db: Database, day: string): Promise<DailyUsageRow[]> =>
  db.select().from(dailyUsage).where(gte(dailyUsage.day, day)).orderBy(sql`day, backend, model`);

export const addDailyUsage = (db: Database, rows: DailyUsageRow[]): Write[] =>
  overTuples(
    db,
    `INSERT INTO daily_usage (day, backend, model, leases, input_tokens, output_tokens, cached_tokens, cost_usd, unpriced)
     SELECT value->>0, value->>1, value->>2, value->>3, value->>4, value->>5, value->>6, value->>7, value->>8
     FROM ${TUPLES} WHERE true
     ON CONFLICT DO UPDATE SET
       leases = leases + excluded.leases,
       unpriced = unpriced + excluded.unpriced,
       input_tokens = input_tokens + excluded.input_tokens,
       output_tokens = output_tokens + excluded.output_tokens,
       cached_tokens = cached_tokens + excluded.cached_tokens,
       cost_usd = coalesce(cost_usd + excluded.cost_usd, cost_usd, excluded.cost_usd)`,
    rows.map((row) => [
      row.day,
      row.backend,
      row.model,
      row.leases,
      row.inputTokens,
      row.outputTokens,
      row.cachedTokens,
      row.costUsd,
      row.unpriced,
    ]),
  );
