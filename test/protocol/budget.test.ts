import { expect, test } from 'vitest';
import { Budget, capReached } from '../../src/protocol/budget.ts';
import { check } from '../../src/protocol/fields.ts';

const read = (budget: object) => check(Budget, budget, 'The budget');

test.each([
  [750, 750],
  [' 750 ', 750],
  ['500k', 500_000],
  ['2M', 2_000_000],
  ['4.1m', 4_100_000],
  ['2 million', 2_000_000],
  ['1B', 1_000_000_000],
  ['2,000,000', 2_000_000],
  ['2_000_000', 2_000_000],
  ['2\u202f000\u202f000', 2_000_000],
])('a cap of %j tokens is %i', (typed, tokens) => {
  expect(read({ tokens: typed })).toEqual({ value: { tokens } });
});

test.each([
  '2,5M',
  '1,500k',
  '2.000',
  '20,00',
  '0,500',
  '1,000 000',
  '2MB',
  '1.2345k',
  '0k',
  '-5',
  '2000B',
  'M',
  '',
  1.5,
])('a cap of %j tokens is refused once, with forms that work', (tokens) => {
  expect(read({ tokens }).errors).toMatchObject([{ field: 'tokens', message: expect.stringContaining('500k, 1.5M') }]);
});

test.each([
  ['$2.50', 2.5],
  ['.5', 0.5],
  ['$1,200.50', 1200.5],
])('a cap of %j is %d dollars', (typed, costUsd) => {
  expect(read({ costUsd: typed })).toEqual({ value: { costUsd } });
});

test.each(['2,50', '0,500', '$', '.', '', '0', '5k', '€5'])('a cap of %j dollars is refused', (costUsd) => {
  expect(read({ costUsd }).errors).toMatchObject([{ message: expect.stringContaining('an amount in US dollars') }]);
});

test('a cap of millions that is reached can be read at a glance', () => {
  const spent = { inputTokens: 2_000_000, outputTokens: 1500, cachedTokens: 0, costUsd: null };
  expect(capReached({ tokens: 2_000_000 }, spent)).toBe('2,001,500 tokens of the 2,000,000 allowed');
});
