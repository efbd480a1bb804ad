import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hunkDataOf, paired, slicesOf } from '../../../src/dashboard/diff/hunks.ts';

const hunksBetween = (before, after) =>
  structuredPatch('a', 'b', before.map((line) => `${line}\n`).join(''), after.map((line) => `${line}\n`).join(''))
    .hunks;

test('side by side, each removed line is beside the one that replaces it', () => {
  const [hunk] = hunksBetween(['a', 'b', 'c', 'same', 'd'], ['A', 'B', 'same', 'D', 'E']);
  expect(
    paired(hunkDataOf(hunk))
      .changes.map(({ content }) => content)
      .join(' '),
  ).toBe('a A b B c same d D E');
});

test('however a diff is paired and sliced, each line is shown once, in order, under its own number', () => {
  const file = fc.array(fc.constantFrom('a', 'b', '', '+c', '\\d'), { size: 'large', maxLength: 200 });
  fc.assert(
    fc.property(file, file, (before, after) => {
      for (const hunk of hunksBetween(before, after)) {
        const changes = slicesOf(paired(hunkDataOf(hunk))).flatMap((slice) => slice.changes);
        for (const [side, lines, other] of [
          ['old', before, 'insert'],
          ['new', after, 'delete'],
        ]) {
          const shown = changes.filter(({ type }) => type !== other);
          const numbers = Array.from({ length: hunk[`${side}Lines`] }, (_, place) => hunk[`${side}Start`] + place);
          expect(shown.map((change) => [change.lineNumber ?? change[`${side}LineNumber`], change.content])).toEqual(
            numbers.map((number) => [number, lines[number - 1]]),
          );
        }
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});
