import { expect, test } from 'vitest';
import { ENDED_ON_A_QUESTION } from '../../../src/protocol/work.ts';
import { endsOnQuestion } from '../../../src/runner/attempt/question.ts';
import { workshop } from './workshop.ts';

test.each([
  ['Which database should I use?', true],
  ['**Which one?**\n\n1. Postgres\n2. SQLite\n\nLet me know.', true],
  ['どちらにしますか？', true],
  ['It already uses `a ? b : c`, see https://example.com/?q=1', false],
  [`Why did it fail? ${'A long explanation. '.repeat(50)}`, false],
])('whether %j ends on a question: %s', (message, expected) => {
  expect(endsOnQuestion(message)).toBe(expected);
});

test.each([true, false])(
  'only a writing job that asks and changes nothing is warned of (worktree: %s)',
  async (worktree) => {
    const { run } = workshop();
    const verify = worktree ? 'true' : 'date > cache';
    const warningsOf = async (steps, more = {}) => (await run(steps, { worktree, verify, ...more })).warnings;
    expect(await warningsOf('@say Which one?')).toEqual([ENDED_ON_A_QUESTION]);
    expect(await warningsOf(['@write src/a', '@say Anything else?'])).toEqual([]);
    expect(await warningsOf('@say Which one?', { permissions: 'read' })).toEqual([]);
  },
);
