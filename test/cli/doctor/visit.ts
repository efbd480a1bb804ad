import { expect } from 'vitest';
import type { RunOptions, Sandbox } from '../../e2e/harness.ts';

/** Runs `bifrost doctor`, and checks what holds for every answer. */
export async function visitDoctor({ bifrost }: Pick<Sandbox, 'bifrost'>, options?: RunOptions, args = []) {
  const { stdout, stderr, exitCode } = await bifrost(['doctor', '--json', ...args], options);
  expect(stderr).toBe('');
  const answer = JSON.parse(stdout);
  const faults = answer.checks.filter(({ ok }) => !ok);
  for (const { fix } of faults) expect(fix).toMatch(/\w/);
  expect(exitCode).toBe(faults.length > 0 ? 1 : 0);
  const lines = (name) =>
    answer.checks
      .filter((check) => check.name === name)
      .map(({ ok, detail, fix }) => `${ok ? (fix ? 'note' : 'ok') : 'fault'}: ${detail}${fix ? ` => ${fix}` : ''}`);
  return {
    ...answer,
    stdout,
    faults: faults.map(({ name }) => name),
    /** A check's findings, a line each: `ok|note|fault: DETAIL => FIX`. */
    of: (name) => lines(name).join('\n'),
  };
}
