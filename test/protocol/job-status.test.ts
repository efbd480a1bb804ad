import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TRANSITIONS } from '../../src/protocol/job-status.ts';

test('the diagram in the docs has exactly the transitions of the table', () => {
  const drawn = readFileSync('docs/architecture.md', 'utf8').matchAll(/^ +(\w+) --> (\w+)(?::|$)/gm);
  const listed = Object.entries(TRANSITIONS).flatMap(([from, targets]) => targets.map((to) => `${from} ${to}`));
  expect(Array.from(drawn, ([, from, to]) => `${from} ${to}`).sort()).toEqual(listed.sort());
});
