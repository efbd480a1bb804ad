import type { Usage } from '../../protocol/job.ts';
import type { DailyUsageRow } from './schema.ts';
/** Costs that no CLI reported count as nothing here, or one such job would lift the day's cap. */
export const spentIn = (rows: DailyUsageRow[]): Usage => ({
  inputTokens: rows.reduce((sum, row) => sum + row.inputTokens, 0),
  outputTokens: rows.reduce((sum, row) => sum + row.outputTokens, 0),
  cachedTokens: rows.reduce((sum, row) => sum + row.cachedTokens, 0),
  costUsd: rows.reduce((sum, row) => sum + (row.costUsd ?? 0), 0),
});
