import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Keys } from '../../../src/runner/runs/process/babysitter/keys.ts';

const call = fc.record({
  name: fc.constantFrom('plan', 'fix', 'fix#2', '\n'),
  args: fc.nat(3),
  branch: fc.constantFrom('', '/1.0', '/1.1'),
});

/** Makes the calls at once, as parallel branches do, and then lets the process fall quiet. */
function ask(recorded, calls) {
  const keys = new Keys(
    recorded.map((step, seq) => ({ ...step, seq })),
    () => {},
  );
  const steps = calls.map(({ name, args, branch }) => keys.next(name, args, branch));
  while (keys.settle());
  return Promise.all(steps);
}

test('a replay gives each recorded step back to its own call, in whatever order the calls come', async () => {
  const history = fc
    .uniqueArray(call, { selector: JSON.stringify, minLength: 1 })
    .chain((calls) =>
      fc.tuple(fc.constant(calls), fc.nat(calls.length), fc.shuffledSubarray(calls, { minLength: calls.length })),
    );
  await fc.assert(
    fc.asyncProperty(history, async ([calls, crashAt, again]) => {
      const recorded = await ask([], calls.slice(0, crashAt));
      const replayed = await ask(recorded, again);
      expect(recorded.map((_, place) => replayed[again.indexOf(calls[place])])).toEqual(recorded);
      expect(new Set(replayed.map(({ key }) => key)).size).toBe(calls.length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('calls whose arguments differ in each replay find their steps by their branch', async () => {
  const at = (time, ...branches) => branches.map((branch) => ({ name: 'fix', args: time, branch }));
  const recorded = await ask([], at(1, '/1.0', '/1.1'));
  const replayed = await ask(recorded, at(2, '/1.2', '/1.1', '/1.0'));
  expect(replayed.map(({ key }) => key)).toEqual(['fix#3', 'fix#2', 'fix']);
});
