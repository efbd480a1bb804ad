import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HOOK_LIMITS, isVeto } from '../../../src/protocol/runs/hooks.ts';
import { fireHook } from '../../../src/runner/runs/hook-firing.ts';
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

test.each([
  ['too long', `"${'x'.repeat(HOOK_LIMITS.outputBytes)}"`],
  ['too long in bytes', `"${'é'.repeat(HOOK_LIMITS.outputBytes - 100)}"`],
  ['badly quoted', '"a "b" c"'],
  ['too deep', `${'['.repeat(100)}${']'.repeat(100)}`],
])('a veto that is %s still shuts the gate', async (_, findings) => {
  const outcome = await outcomeOf(`echo '{"veto": true, "findings": ${findings}}'`);
  expect([isVeto(outcome), outcome.output]).toEqual([true, undefined]);
});

test('a long log on stdout is no answer, and no veto', async () => {
  expect(await outcomeOf('seq 100000')).toMatchObject({ status: 'no_json' });
});
