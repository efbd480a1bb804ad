import { z } from 'zod';
import { fields, quoted } from './fields.ts';
import type { Usage } from './job.ts';
import { counted } from './text.ts';

const MAX_TOKENS = 1e12;
const EXPONENTS: Record<string, number> = { k: 3, thousand: 3, m: 6, million: 6, b: 9, billion: 9 };

const GROUPED = /^[1-9]\d{0,2}([,_\s])\d{3}(\1\d{3})*$/;
const SCALED = /^(\d+(?:\.\d+)?)\s?([a-z]+)$/;
const DOLLARS = /^\$?(\d+|[1-9]\d{0,2}(,\d{3})+|(?=\.))(\.\d+)?$/;

/** `2,5M` and `2.000` mean different numbers in different countries, so they are left for the schema to refuse. */
function tokensIn(typed: string): number | undefined {
  if (/^\d+$/.test(typed) || GROUPED.test(typed)) return Number(typed.replace(/\D/g, ''));
  const [, amount, unit = ''] = SCALED.exec(typed.toLowerCase()) ?? [];
  // An exponent, because 4.1 * 1e6 is not a whole number.
  return Object.hasOwn(EXPONENTS, unit) ? Number(`${amount}e${EXPONENTS[unit]}`) : undefined;
}

const dollarsIn = (typed: string): number | undefined =>
  DOLLARS.test(typed) ? Number(typed.replace(/[$,]/g, '')) : undefined;

const asTyped = (read: (typed: string) => number | undefined) => (value: number) =>
  typeof value === 'string' ? (read(String(value).trim()) ?? value) : value;

const mustBe = (what: string) => ({
  error: ({ input }: { input?: unknown }) => `must be ${what}, not ${quoted(input)}.`,
  abort: true,
});

const notDollars = mustBe('an amount in US dollars, such as 2.5');
const Dollars = z.preprocess(asTyped(dollarsIn), z.number(notDollars).positive(notDollars));

const notTokens = mustBe(`a whole number from 1 to ${MAX_TOKENS}, such as 500k, 1.5M or 2,000,000`);
const Tokens = z.preprocess(asTyped(tokensIn), z.int(notTokens).min(1, notTokens).max(MAX_TOKENS, notTokens));

/** A cap on spending. Tokens are input and output together. A cost cap cannot hold a CLI that reports no cost. */
export const Budget = fields({ costUsd: Dollars.optional(), tokens: Tokens.optional() });
export type Budget = z.output<typeof Budget>;

/** The cap that has been reached, in words. Undefined while there is room. */
export function capReached(budget: Budget | null | undefined, spent: Usage | null | undefined): string | undefined {
  if (!budget || !spent) return undefined;
  const tokens = spent.inputTokens + spent.outputTokens;
  if (budget.tokens !== undefined && tokens >= budget.tokens) {
    return `${counted(tokens, 'token')} of the ${budget.tokens.toLocaleString('en')} allowed`;
  }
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
