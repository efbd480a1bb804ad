import type { Usage } from './job.ts';

/** A sum that includes an unknown cost is unknown. */
export const addUsage = (total: Usage | null | undefined, more: Usage): Usage =>
  total
    ? {
        inputTokens: total.inputTokens + more.inputTokens,
        outputTokens: total.outputTokens + more.outputTokens,
        cachedTokens: total.cachedTokens + more.cachedTokens,
        costUsd: total.costUsd === null || more.costUsd === null ? null : total.costUsd + more.costUsd,
      }
    : more;
