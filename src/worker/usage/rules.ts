import type { Usage } from '../../protocol/job.ts';
import type { JobRow } from '../jobs/schema.ts';
import type { DailyUsageRow } from './schema.ts';
/** Costs that no CLI reported count as nothing here, or one such job would lift the day's cap. */
export const spentIn = (rows: DailyUsageRow[]): Usage => ({
  inputTokens: rows.reduce((sum, row) => sum + row.inputTokens, 0),
  outputTokens: rows.reduce((sum, row) => sum + row.outputTokens, 0),
  cachedTokens: rows.reduce((sum, row) => sum + row.cachedTokens, 0),
  costUsd: rows.reduce((sum, row) => sum + (row.costUsd ?? 0), 0),
});

/** What counts against a job's cap. A lease of unknown cost makes the job's cost unknown, but must not lift the cap. */
export const spentBy = ({ usage, leases }: JobRow): Usage | null =>
  usage && { ...usage, costUsd: usage.costUsd ?? leases.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0) };
