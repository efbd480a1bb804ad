// Jobs through a real `bifrost up` and each real CLI.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AGENT_BACKENDS } from '../../src/protocol/backends.ts';
import { isFinal } from '../../src/protocol/job-status.ts';
import { createSandbox, type PlaneProcess, until } from '../e2e/harness.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { startMockModelApi } from '../fakes/mock-model-api.mjs';
import { installRealClis, MODELS, realCliEnvironment } from './real-clis.ts';

const sandbox = createSandbox();
const mock = await startMockModelApi({ resetSeconds: 3 });
let plane: PlaneProcess;

beforeAll(async () => {
  await installRealClis();
  plane = await sandbox.up({
    env: { ...realCliEnvironment(join(sandbox.root, 'user'), mock.url), BIFROST_ALLOW: 'sleep,touch' },
  });
});

afterAll(async () => {
  await sandbox.close();
  mock.close();
});

const ended = ({ id }) =>
  until(`the job ${id}`, async () => {
    const job = await plane.client.jobs.get(id);
    return isFinal(job.status) && job;
  });

describe.each(AGENT_BACKENDS)('%s', (backend) => {
  async function run(name, prompt, more = {}) {
    const cwd = sandbox.newFolder(`app/${backend}-${name}`);
    const payload = { prompt, backend, cwd, model: MODELS[backend], ...more };
    const job = await ended(await plane.client.jobs.submit({ type: 'session', payload }));
    return { job, wrote: existsSync(join(cwd, 'mock-output.txt')) };
  }

  test('a job calls a tool, and a follow-up goes on in the same session', async () => {
    const { job, wrote } = await run('tool', 'MOCK_TOOL');
    expect(job).toMatchObject({ status: 'done', output: 'The tool call is finished.', warnings: [] });
    expect(job.usage).toMatchObject({ inputTokens: 240, outputTokens: 60 });
    expect(wrote).toBe(true);

    const followUp = await ended(await plane.client.jobs.resume(job.id, { prompt: 'And now?' }));
    expect(followUp).toMatchObject({ status: 'done', sessionId: job.sessionId, output: 'Earlier user turns: 1' });
    expect(followUp.usage).toMatchObject({ inputTokens: 120, outputTokens: 30 });
  });

  test('in a worktree, a failed verification goes back into the session, and both rounds are committed', async () => {
    const check = '#!/bin/sh\ntest -e fixed.txt || { echo MOCK_TOOL fixed.txt; exit 1; }\n';
    const repo = gitRepository(sandbox.newFolder(`app/${backend}-worktree`), { 'check.sh': check });
    const { job, wrote } = await run('worktree', 'MOCK_TOOL', { worktree: true, verify: './check.sh' });
    expect(job).toMatchObject({ status: 'done', warnings: [], verification: { passed: true, rounds: 2 } });
    expect(job.usage).toMatchObject({ inputTokens: 480, outputTokens: 120 });
    expect(mock.requests.at(-1).prompts).toHaveLength(2);
    expect([wrote, repo.filesOf(job.branch)]).toEqual([false, ['check.sh', 'fixed.txt', 'mock-output.txt']]);
  });

  test.runIf(backend === 'codex')('its sandbox lets it read git in a worktree', async () => {
    gitRepository(sandbox.newFolder('app/codex-git'), { file: '' });
    const { job } = await run('git', 'MOCK_RUN git status --short --branch > status', { worktree: true });
    expect(await plane.client.jobs.diff(job.id)).toContain(`+## ${job.branch}`);
  });

  test.runIf(backend === 'claude')('a budget stops it within a turn, and all that it used is counted', async () => {
    const { job } = await run('cost', 'MOCK_TOOL', { budget: { costUsd: 0.0001 } });
    expect(job).toMatchObject({ errorKind: 'budget', error: expect.stringMatching(/of the \$0.0001 allowed.*resume/) });
    expect(job.usage).toMatchObject({ inputTokens: 120, outputTokens: 30 });
    expect((await run('tokens', 'MOCK_TOOL', { budget: { tokens: 100 } })).job.errorKind).toBe('budget');
  });

  test.runIf(backend === 'claude')('a job that waits for a background command runs to its last result', async () => {
    const call = { command: 'sleep 6; touch mock-output.txt', run_in_background: true };
    const { job, wrote } = await run('background', `MOCK_CALL Bash ${JSON.stringify(call)}`);
    expect([job.status, job.warnings, wrote]).toEqual(['done', [], true]);
    expect(job.usage).toMatchObject({ inputTokens: 360, outputTokens: 90 });
  });

  test('a session whose history the provider refuses goes on in a new one, and says so', async () => {
    const { job } = await run('spoil', 'MOCK_SPOIL');
    const followUp = await ended(await plane.client.jobs.resume(job.id, { prompt: 'MOCK_OK' }));
    expect(followUp).toMatchObject({ status: 'done', warnings: [expect.stringContaining('refused the history')] });
    expect(followUp.sessionId).not.toBe(job.sessionId);
  });

  test('a wrong model fails with its fix', async () => {
    const { job } = await run('model', 'MOCK_NOMODEL');
    expect(job).toMatchObject({ status: 'failed', errorKind: 'model', error: expect.stringContaining('--model') });
  });

  test('a job that asks only to read cannot write', async () => {
    const { job, wrote } = await run('read', 'MOCK_TOOL', { permissions: 'read' });
    expect([job.status, job.errorKind, wrote]).toEqual(['failed', 'permission', false]);
  });

  test('after a tool call and a quota error, the job resumes by itself with its earlier turns', async () => {
    const { job, wrote } = await run('quota', 'MOCK_TOOLQUOTA');
    expect(job).toMatchObject({ status: 'done', attempt: 1, output: expect.stringContaining('Earlier user turns: 1') });
    expect(wrote).toBe(true);
    expect(mock.requests.at(-1)).toMatchObject({
      hasToolResult: true,
      prompts: [expect.stringContaining('MOCK_TOOLQUOTA'), expect.any(String)],
    });
  });
});
