import { Command } from 'commander';
import { expect, test } from 'vitest';
import { jobFromFile, jobFromPrompt } from '../../../src/cli/submission/draft.ts';
import { jobFromFlat } from '../../../src/cli/submission/flat-fields.ts';
import { fieldsFromFlags, JOB_FLAGS, jobOptions } from '../../../src/cli/submission/job-flags.ts';
import { JobRequest, Payload } from '../../../src/protocol/job-request.ts';

const cwd = process.cwd();

function flags(line) {
  const command = new Command();
  for (const option of jobOptions()) command.addOption(option);
  return fieldsFromFlags(command.parse(line.split(' ').filter(Boolean), { from: 'user' }).opts());
}

test('every field of a job has a flag', () => {
  const { job, payload } = flags(
    jobOptions()
      .map(({ long, required }) => (required ? `${long} 1` : long))
      .join(' '),
  );
  expect(['payload', ...Object.keys(job)].sort()).toEqual(Object.keys(JobRequest.out.shape).sort());
  expect(['prompt', ...Object.keys(payload)].sort()).toEqual(Object.keys(Payload.out.shape).sort());
});

test.each([
  ['', 'Go', { type: 'session', payload: { prompt: 'Go', cwd } }],
  ['--backend Shell', 'ls', { type: 'workflow', payload: { backend: 'Shell', command: 'ls', cwd } }],
  ['--type workflow', '/review', { type: 'workflow', payload: { command: '/review', cwd } }],
  ['--mode tidy --project notes', undefined, { type: 'clara', payload: { mode: 'tidy', project: 'notes' } }],
  ['--depth deep --cwd src', 'Why', { type: 'research', payload: { prompt: 'Why', depth: 'deep', cwd: `${cwd}/src` } }],
  [
    '--cwd C:\\app --no-auto-retry',
    'Go',
    { type: 'session', autoRetry: false, payload: { prompt: 'Go', cwd: 'C:\\app' } },
  ],
])('the flags "%s" make the job that they describe', (line, prompt, expected) => {
  expect(jobFromPrompt(prompt, flags(line))).toEqual(expected);
});

test('metadata is JSON if it starts so, and otherwise text', () => {
  expect(flags('--metadata {"ticket":7}').job).toEqual({ metadata: { ticket: 7 } });
  expect(flags('--metadata SHOP-7').job).toEqual({ metadata: 'SHOP-7' });
  expect(() => JOB_FLAGS.get('metadata').parseArg('{ticket:7}')).toThrow(/starts as JSON does/);
  expect(jobFromFlat({ metadata: ['a', 1] })).toEqual({ metadata: ['a', 1] });
});

test('spans, labels and fallbacks are read as people type them', () => {
  expect(
    flags('--timeout 1.5H --inactivity 90 --label a,b --label c --fallback gemini --fallback codex:oss:20b'),
  ).toEqual({
    job: { labels: ['a', 'b', 'c'] },
    payload: {
      timeoutSeconds: 5400,
      inactivitySeconds: '90',
      fallback: [{ backend: 'gemini' }, { backend: 'codex', model: 'oss:20b' }],
    },
  });
});

test.each([
  ['1h30m', 5400],
  ['1 hour 5 secs', 3605],
  ['1h30', '1h30'],
  ['500ms', '500ms'],
])('the span %s is sent as %j', (typed, sent) => {
  expect(JOB_FLAGS.get('payload.timeoutSeconds').parseArg(typed)).toBe(sent);
});

test('the parts of a worktree, a verification and a budget come together', () => {
  expect(flags('-w --base dev --copy a --copy b --verify make --verify-rounds 2 --max-cost 3').payload).toEqual({
    worktree: { base: 'dev', copy: ['a', 'b'] },
    verify: { command: 'make', rounds: '2' },
    budget: { costUsd: '3' },
  });
  expect(flags('--worktree --verify make').payload).toEqual({ worktree: true, verify: 'make' });
});

test("flags keep a saved job's chain and the rest of its worktree", () => {
  const saved = { after: ['a'], payload: { prompt: 'Go', worktree: { setup: 'make' } } };
  expect(jobFromFile(saved, flags('--after 3f2a --push'))).toMatchObject({
    after: ['a', '3f2a'],
    payload: { worktree: { setup: 'make', push: true } },
  });
});

test("a flag that moves a saved job replaces the file's whole place", () => {
  const saved = { type: 'session', priority: 1, payload: { prompt: 'Go', cwd: '/elsewhere' } };
  expect(jobFromFile(saved, flags('--project shop --priority 5'))).toEqual({
    type: 'session',
    priority: '5',
    payload: { prompt: 'Go', project: 'shop' },
  });
});
