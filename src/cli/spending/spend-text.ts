// Tokens and money in words.
import type { Usage } from '../../protocol/job.ts';
import { counted } from '../../protocol/text.ts';
import { addUsage, costText } from '../../protocol/usage.ts';

const NOTHING: Usage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: 0 };

export function totalOf(parts: Usage[]): Required<Usage> {
  const { inputTokens, outputTokens, cachedTokens, costUsd, unpriced = 0 } = parts.reduce(addUsage, NOTHING);
  const isUnknown = parts.length > 0 && parts.every((part) => part.costUsd === null);
  return { inputTokens, outputTokens, cachedTokens, costUsd: isUnknown ? null : costUsd, unpriced };
}

export function spendText(spent: Usage): string {
  const cost = costText(spent).replace('unknown', 'cost unknown');
  return `${counted(spent.inputTokens, 'token')} in, ${spent.outputTokens.toLocaleString('en')} out, ${cost}`;
}
