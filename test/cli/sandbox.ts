import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { createSandbox, type DaemonOptions, type PlaneProcess, type Result, type Sandbox } from '../e2e/harness.ts';

/** A sandbox that lasts for one test. */
export function ownSandbox(): Sandbox {
  const sandbox = createSandbox();
  onTestFinished(sandbox.close);
  return sandbox;
}

/** A sandbox with `bifrost up` running, for all the tests of a file. */
export function sandboxWithUp(options?: DaemonOptions) {
  const sandbox = createSandbox();
  const up = {} as PlaneProcess;
  beforeAll(async () => void Object.assign(up, await sandbox.up(options)));
  afterAll(sandbox.close);
  return { ...sandbox, up };
}

/** The command printed one line, which is the error, and so no stack trace. */
export function expectError({ exitCode, stdout, stderr }: Result, code: number, words: RegExp | string): void {
  const lines = stderr.split('\n').filter((line) => line && !line.startsWith('{"time"'));
  expect(lines).toEqual([expect.stringMatching(/^error: /)]);
  expect(lines[0]).toMatch(words);
  expect({ exitCode, stdout }).toEqual({ exitCode: code, stdout: '' });
}
