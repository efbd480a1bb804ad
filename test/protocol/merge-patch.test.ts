import fc from 'fast-check';
import { expect, test } from 'vitest';
import { patchBetween, patched } from '../../src/protocol/merge-patch.ts';

const key = fc.constantFrom('a', 'b', 'c');
const { fields } = fc.letrec((tie) => ({
  fields: fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(0, '', false, true, 'text'), fc.array(fc.nat(1)), tie('fields')),
}));

test('the patch between two values makes the second of the first, and is empty between equal ones', () => {
  fc.assert(
    fc.property(fields, fields, (before, after) => {
      expect(patched(before, patchBetween(before, after))).toEqual(after);
      expect(patchBetween(after, structuredClone(after))).toEqual({});
    }),
    { seed: 1 },
  );
});

test('a patch leaves alone what somebody else has changed meanwhile', () => {
  const patch = patchBetween({ job: { prompt: 'Old', model: 'a', cwd: '/x' } }, { job: { prompt: 'Old', model: 'b' } });
  expect(patched({ job: { prompt: 'New', model: 'a', cwd: '/x' } }, patch)).toEqual({
    job: { prompt: 'New', model: 'b' },
  });
});
