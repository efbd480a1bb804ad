import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../../src/runner/agents/secrets.ts';

const secrets = new Secrets({
  A_TOKEN: 'abab.abab',
  B_API_KEY: 'abab.abab+more',
  SHORT_KEY: 'ab',
  PLAIN: 'not-a-secret',
});

test('only long values of variables named like secrets are masked', () => {
  expect(secrets.mask('ab abab.abab+more ababXabab not-a-secret')).toBe('ab [masked] ababXabab not-a-secret');
});

test('text in pieces is masked as it would be whole', () => {
  const pieces = fc.array(fc.constantFrom('a', 'b', 'ab', '.', 'abab', '.abab', '+', 'more', ' '), { size: 'medium' });
  fc.assert(
    fc.property(pieces, (all) => {
      const emitted = [];
      const stream = secrets.stream((text) => emitted.push(text));
      all.forEach(stream.write);
      stream.flush();
      expect(emitted.join('')).toBe(secrets.mask(all.join('')));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('only what may start a secret is held back', () => {
  const emitted = [];
  secrets.stream((text) => emitted.push(text)).write('50% aba');
  expect(emitted).toEqual(['50% ']);
});
