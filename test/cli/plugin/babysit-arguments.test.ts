import { expect, test } from 'vitest';
import { babysitArguments } from '../../../src/cli/plugin/babysit-arguments.ts';

test.each([
  '--max-iterations 5 Fix  "it"\nwell',
  ' --max-iterations=5\nFix  "it"\nwell ',
  'Fix  "it"\nwell --max-iterations 5',
  'Fix  "it"\nwell --MAX-ITERATIONS=5\r\n',
  '—max-iterations 5 Fix  "it"\nwell',
])('%j gives the task as it was typed, and the limit', (typed) => {
  expect(babysitArguments(typed)).toEqual({ task: 'Fix  "it"\nwell', maxIterations: 5 });
});

test.each(['Document --max-iterations in the manual', 'Make --max-iterations=5 work'])('%j is all task', (task) => {
  expect(babysitArguments(task)).toEqual({ task });
});

test.each([
  ['', 'The task is missing'],
  ['--max-iterations 5', 'The task is missing'],
  ['--max-iterations many Fix it', 'from 1 to 1000, not "many"'],
  ['Fix it --max-iterations 0', 'from 1 to 1000, not 0'],
  ['Fix it --max-iterations', 'from 1 to 1000, not ""'],
  ['--max-rounds 5 Fix it', 'There is no flag --max-rounds'],
])('%j is refused with the cause', (typed, cause) => expect(() => babysitArguments(typed)).toThrow(cause));
