import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fireHook } from '../../../src/runner/hooks/fire.ts';
import { scratchFolders } from '../scratch.ts';

async function outcomeOf(script) {
  const { app: folder, home, state: stateFolder } = scratchFolders('app', 'home', 'state');
  mkdirSync(join(folder, '.a5c/hooks/pre-commit'), { recursive: true });
  writeFileSync(join(folder, '.a5c/hooks/pre-commit/check'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const setting = { folder, home, stateFolder, environment: { PATH: '/usr/bin:/bin' }, seconds: 100 };
  const [outcome] = await fireHook('pre-commit', { runId: 'one' }, { ...setting, stop: new AbortController().signal });
  return outcome;
}

test('a hook can open its streams by their names', async () => {
  expect(await outcomeOf('echo checking > /dev/stderr; cat /dev/stdin > /dev/stdout')).toMatchObject({
    status: 'ok',
    output: { runId: 'one', hookType: 'pre-commit' },
    stderr: 'checking\n',
  });
});
