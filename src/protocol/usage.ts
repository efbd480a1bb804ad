import type { Usage } from './job.ts';
import { dollars } from './text.ts';

type Cost = Pick<Usage, 'costUsd' | 'unpriced'>;

export const unpricedIn = ({ costUsd, unpriced }: Cost): number => unpriced ?? Number(costUsd === null);

/** A known cost stays in the sum, and `unpriced` counts the parts that it lacks. */
export function addUsage(total: Usage | null | undefined, more: Usage): Usage {
  if (!total) return more;
  const costUsd = total.costUsd === null ? more.costUsd : total.costUsd + (more.costUsd ?? 0);
  const unpriced = unpricedIn(total) + unpricedIn(more);
  return {
    inputTokens: total.inputTokens + more.inputTokens,
    outputTokens: total.outputTokens + more.outputTokens,
    cachedTokens: total.cachedTokens + more.cachedTokens,
    costUsd,
    ...(costUsd !== null && unpriced > 0 && { unpriced }),
  };
}

/** An unknown cost is never shown as nothing. */
export function costText({ costUsd, unpriced }: Cost): string {
  if (costUsd === null || (unpriced && costUsd === 0)) return 'unknown';
  return unpriced ? `at least ${dollars(costUsd)}` : dollars(costUsd);
}
