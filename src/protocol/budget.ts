import { z } from 'zod';
import { fields, quoted, wholeNumber } from './fields.ts';
import type { Usage } from './job.ts';

const error = ({ input }: { input?: unknown }) => `must be an amount in US dollars, such as 2.5, not ${quoted(input)}.`;

const Dollars = z.preprocess(
  (value: number) =>
    typeof value === 'string' && /^\s*\$?\d+(\.\d+)?\s*$/.test(value) ? Number(String(value).replace('$', '')) : value,
  z.number({ error }).positive({ error }),
);

/** A cap on spending. Tokens are input and output together. A cost cap cannot hold a CLI that reports no cost. */
export const Budget = fields({ costUsd: Dollars.optional(), tokens: wholeNumber(1, 1e12).optional() });
export type Budget = z.output<typeof Budget>;

/** The cap that has been reached, in words. Undefined while there is room. */
export function capReached(budget: Budget | null | undefined, spent: Usage | null | undefined): string | undefined {
  if (!budget || !spent) return undefined;
  const tokens = spent.inputTokens + spent.outputTokens;
  if (budget.tokens !== undefined && tokens >= budget.tokens) return `${tokens} tokens of the ${budget.tokens} allowed`;
  if (budget.costUsd !== undefined && spent.costUsd !== null && spent.costUsd >= budget.costUsd) {
    return `$${Number(spent.costUsd.toFixed(4))} of the $${budget.costUsd} allowed`;
  }
  return undefined;
}

/** The stricter of two budgets, cap by cap. */
export function stricter(a: Budget | undefined, b: Budget | undefined): Budget | null {
  const least = (x?: number, y?: number) => (x === undefined || y === undefined ? (x ?? y) : Math.min(x, y));
  return a || b ? { costUsd: least(a?.costUsd, b?.costUsd), tokens: least(a?.tokens, b?.tokens) } : null;
}
