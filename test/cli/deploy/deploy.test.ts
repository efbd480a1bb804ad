import { test } from 'vitest';
import { expectError, ownSandbox } from '../sandbox.ts';

test.each([
  [['--name', '../Night'], '--name takes'],
  [['--var', 'BIFROST_BAKEND=gemini'], 'Did you mean'],
  [['--var', 'BIFROST_LEASE_SECONDS=soon'], 'must be a number'],
  [['--var', 'BIFROST_TOKEN=secret'], /not "BIFROST_TOKEN"\./],
])('deploy %j is refused before wrangler starts', async (args, words) => {
  expectError(await ownSandbox().bifrost(['deploy', '--dry-run', ...args]), 2, words);
});
