import { expect, test } from 'vitest';
import { thisSystem, workerdFault } from '../../src/local/system.ts';

test.each([
  [{ platform: 'darwin', release: '22.5.0' }, /macOS 13.5/],
  [{ platform: 'linux', release: '6.1', glibc: '2.31' }, /glibc 2.35.*has 2.31/],
  [{ platform: 'linux', release: '6.1', glibc: '2.4' }, /has 2.4/],
  [{ platform: 'linux', release: '6.1' }, /has none/],
])('%j is too old for a local plane', (system, words) => {
  expect(workerdFault(system)).toMatch(words);
});

test.each([
  { platform: 'darwin', release: '22.6.0' },
  { platform: 'linux', release: '6.1', glibc: '2.35' },
  thisSystem(),
])('a system that is new enough has no fault (%#)', (system) => expect(workerdFault(system)).toBeUndefined());
