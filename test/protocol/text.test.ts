import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inBatches } from '../../src/protocol/batches.ts';
import { isInside } from '../../src/protocol/folders.ts';
import { cutEnd, cutMiddle, tail } from '../../src/protocol/text.ts';

test('a cut text is within its limit and splits no character', () => {
  const astral = fc.string({ unit: fc.constantFrom('a', '😀'), maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(astral, fc.integer({ min: 14, max: 60 }), (text, max) => {
      for (const cut of [cutEnd, cutMiddle, tail].map((cutter) => cutter(text, max))) {
        expect(cut.length).toBeLessThanOrEqual(max);
        expect(cut.isWellFormed()).toBe(true);
        expect(cut === text).toBe(text.length <= max);
      }
    }),
    { seed: 1 },
  );
});

test('batches keep the order, and only a lone item can be over the size', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(12)), (sizes) => {
      const batches = inBatches(sizes, 10, (size) => size);
      expect(batches.flat()).toEqual(sizes);
      for (const batch of batches) expect(batch.length === 1 || batch.reduce((a, b) => a + b) <= 10).toBe(true);
    }),
    { seed: 1 },
  );
});

test.each([
  ['/srv/app', '/srv/app/', true],
  ['/srv/app/./src', '/srv/app', true],
  ['/srv/apple', '/srv/app', false],
  ['/srv/app/../secrets', '/srv/app', false],
  ['/srv/App', '/srv/app', false],
  ['c:/Work/app/src', 'C:\\work\\app', true],
  ['D:\\work\\app', 'C:\\work\\app', false],
])('whether %s is inside %s: %s', (folder, root, expected) => expect(isInside(folder, root)).toBe(expected));
