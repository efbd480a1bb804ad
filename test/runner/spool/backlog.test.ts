import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Backlog } from '../../../src/runner/spool/backlog.ts';

test('a backlog stays bounded, and drops only what lies between the head and the tail', () => {
  const HALF = 1000;
  const sizes = fc.array(fc.integer({ min: 20, max: 200 }), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(sizes, (sizes) => {
      const backlog = new Backlog(HALF);
      for (const [index, bytes] of sizes.entries()) backlog.add(index + 1, `{"seq":${index + 1}}`.padEnd(bytes - 1));
      const kept = backlog.oldest(Number.POSITIVE_INFINITY).chunks.map(({ seq }) => seq);
      const sum = (part) => part.reduce((total, bytes) => total + bytes, 0);
      const wanted = sizes.flatMap((_, index) =>
        sum(sizes.slice(0, index)) < HALF || sum(sizes.slice(index + 1)) < HALF ? [index + 1] : [],
      );
      expect(kept).toEqual(expect.arrayContaining(wanted));
      expect(kept).toEqual(kept.toSorted((a, b) => a - b));
      expect(backlog.bytes).toBeLessThanOrEqual(3 * HALF);
    }),
    { seed: 1, numRuns: 100 },
  );
});
