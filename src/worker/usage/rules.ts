import type { Usage } from '../../protocol/job.ts';
import type { PersonUsage } from '../../protocol/usage-report.ts';
import type { DailyUsageRow, Spent } from './schema.ts';

const sum = (rows: Spent[], amount: keyof Spent): number => rows.reduce((sum, row) => sum + (row[amount] ?? 0), 0);

/** Costs that no CLI reported count as nothing here, or one such job would lift the day's cap. */
export const spentIn = (rows: Spent[]): Usage => ({
  inputTokens: sum(rows, 'inputTokens'),
  outputTokens: sum(rows, 'outputTokens'),
  cachedTokens: sum(rows, 'cachedTokens'),
  costUsd: sum(rows, 'costUsd'),
});

/** A row's parts. What is left over belongs to jobs that have no `createdBy`. */
export function byPerson({ people, day, backend, model, ...all }: DailyUsageRow): PersonUsage[] {
  const parts = Object.entries(people ?? {}).map(([createdBy, spent]) => ({ createdBy, ...spent }));
  const left = (amount: keyof Spent) => Math.max(0, (all[amount] ?? 0) - sum(parts, amount));
  const rest = {
    ...{ createdBy: null, leases: left('leases'), unpriced: left('unpriced') },
    ...{ inputTokens: left('inputTokens'), outputTokens: left('outputTokens'), cachedTokens: left('cachedTokens') },
    costUsd: all.costUsd === null ? null : left('costUsd'),
  };
  return [...parts, rest].flatMap((part) => (part.leases > 0 ? { day, backend, model: model || null, ...part } : []));
}
