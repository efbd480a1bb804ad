import fc from 'fast-check';
import { expect, test } from 'vitest';
import { afterIteration, hasPromise, NEW_LOOP, newSecret, promiseInstruction } from '../../src/protocol/loop.ts';

test('a promise counts however it is wrapped, and neither the instruction nor the bare secret does', () => {
  const secret = newSecret();
  const wrapped = `Done. **<PROMISE>\r\n ${secret.slice(0, 9)}\n${secret.slice(9)}\u00a0</promise>**`;
  const texts = [wrapped, promiseInstruction(secret), secret, `<promise>${newSecret()}</promise>`];
  expect(texts.map((text) => hasPromise(text, secret))).toEqual([true, false, false, false]);
});

function ending(iterations, most = 20) {
  let loop = NEW_LOOP;
  for (const iteration of iterations) {
    loop = afterIteration(loop, { promised: false, ...iteration }, most);
    if (loop.stopReason) break;
  }
  return [loop.stopReason, loop.iterations];
}

test('iterations that are slow, or change something, go on to the limit', () => {
  const fast = fc.record({ ms: fc.nat(14_999), changed: fc.constant(true) });
  const slow = fc.record({ ms: fc.integer({ min: 15_000 }), changed: fc.boolean() });
  const iterations = fc.array(fc.oneof(fast, slow), { minLength: 20 });
  fc.assert(
    fc.property(iterations, (each) => void expect(ending(each)).toEqual(['max_iterations', 20])),
    { seed: 1 },
  );
});

test('three fast and idle iterations are a runaway, unless the last has the promise', () => {
  const idle = { ms: 1000, changed: false };
  expect(ending([{ ms: 600_000, changed: true }, idle, idle, idle, idle])).toEqual(['runaway', 4]);
  expect(ending([idle, idle, { ...idle, promised: true }], 3)).toEqual(['promise', 3]);
});
