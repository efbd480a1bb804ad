// Tokens and money in words. An unknown cost is never shown as nothing.
import type { Usage } from '../../protocol/job.ts';
import { counted, dollars } from '../../protocol/text.ts';

/** `unpriced` counts the parts of it whose cost is unknown. */
export type Spent = Usage & { unpriced?: number };

export function costText({ costUsd, unpriced }: Pick<Spent, 'costUsd' | 'unpriced'>): string {
  if (costUsd === null) return 'unknown';
  return unpriced ? `at least ${dollars(costUsd)}` : dollars(costUsd);
}

export function totalOf(parts: Spent[]): Required<Spent> {
  const sum = (of: (part: Spent) => number) => parts.reduce((total, part) => total + of(part), 0);
  const isUnknown = parts.length > 0 && parts.every(({ costUsd }) => costUsd === null);
  return {
    inputTokens: sum((part) => part.inputTokens),
    outputTokens: sum((part) => part.outputTokens),
    cachedTokens: sum((part) => part.cachedTokens),
    costUsd: isUnknown ? null : sum((part) => part.costUsd ?? 0),
    unpriced: sum((part) => part.unpriced ?? Number(part.costUsd === null)),
  };
}

export const spendText = (spent: Spent): string =>
  `${counted(spent.inputTokens, 'token')} in, ${spent.outputTokens.toLocaleString('en')} out, ${spent.costUsd === null ? 'cost ' : ''}${costText(spent)}`;
