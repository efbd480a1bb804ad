import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startOf } from '../../src/runner/process/process-table.ts';
import { gitRepository } from '../fakes/git-repository.ts';
import { like, useFleet } from './fleet.ts';

const fleet = useFleet();

async function machineWithRepository() {
  const machine = await fleet.machine();
  const repo = gitRepository(machine.folder, { '.gitignore': '.env\nnode_modules\n' });
  const bifrost = (...args) =>
    fleet.sandbox.bifrost(args, {
      env: { BIFROST_HOME: machine.home, BIFROST_URL: fleet.plane.url, BIFROST_TOKEN: fleet.plane.token },
    });
  return { ...machine, repo, bifrost };
}

test("a root's defaults prepare a job, whose diff applies exactly and whose worktree is cleared away", async () => {
  const { submit, repo, folder, bifrost } = await machineWithRepository();
  repo.write({ 'node_modules/dep': '' });
  await bifrost('root', 'add', folder, '--copy', 'node_modules', '--setup', 'cp node_modules/dep node_modules/built');
  const steps = [String.raw`@sh printf '\357\273\277a\r\n\033[1m++\n' > 'new file'`, '@say Finished'];
  const job = await fleet.reaches(await submit(steps, { worktree: true, verify: 'test -e node_modules/built' }), {
    completedAt: like(/Z/),
  });
  expect(job).toMatchObject({ status: 'done', lastMessage: 'Finished', verification: { passed: true } });

  repo.write({ '../patch': (await bifrost('diff', job.id)).stdout });
  repo.git('apply', '--index', join(folder, '../patch'));
  expect(repo.git('write-tree')).toBe(repo.git('rev-parse', `${job.commit}^{tree}`));
  expect((await bifrost('diff', job.id, '--stat')).stdout).toMatch(/\+2 +-0 +new file\n.*1 file, \+2 -0\n$/);
  expect((await bifrost('worktree', 'list')).stdout).toContain(job.branch);
  expect(JSON.parse((await bifrost('worktree', 'clean', '--json')).stdout)).toEqual({
    removed: [job.folder],
    kept: [],
  });
});

test('a job that dies with its runner on its last attempt still has its work committed and its tokens counted', async () => {
  const { submit, runner, repo, read, folder } = await machineWithRepository();
  const steps = ['@write a 1', '@next', `@sh echo in > ${folder}/ledger`, '@hang'];
  const job = await submit(steps, { worktree: true }, { type: 'autopilot', maxAttempts: 1 });
  await expect.poll(() => read('ledger')).toBe('in\n');
  const { folder: worktree } = await fleet.reaches(job, { iterations: 1, folder: like(/worktrees/) });
  await runner.kill();
  writeFileSync(join(worktree, 'b'), '');
  await runner.restart();
  const lost = await fleet.reaches(job, { status: 'failed', errorKind: 'runner_lost', diffstat: { files: 2 } });
  expect(repo.filesOf(lost.branch)).toEqual(['.gitignore', 'a', 'b']);
  expect(lost.usage.inputTokens).toBeGreaterThanOrEqual(120);
});

test('a loop keeps its counter and its session when its runner is killed', async () => {
  const { submit, runner, agents } = await machineWithRepository();
  const steps = ['@write a', '@next', '@write b', '@next', '@say Third', '@hang', '@promise'];
  const job = await submit(steps, { worktree: true }, { type: 'autopilot' });
  await expect.poll(() => fleet.jobs.log(job.id)).toContain('Third');
  await runner.kill();
  await runner.restart();
  await fleet.reaches(job, {
    status: 'done',
    iterations: 3,
    stopReason: 'promise',
    attempt: 2,
    usage: { inputTokens: 480, costUsd: 0.04 },
  });
  expect(new Set(agents.calls().map(({ sessionId }) => sessionId)).size).toBe(1);
});

test('what a check wrote is not committed when its runner is killed', async () => {
  const { submit, runner, repo, read, folder } = await machineWithRepository();
  const verify = `test -s ${folder}/ledger || { echo BROKEN >> a; echo in > ${folder}/ledger; sleep 600; }`;
  const job = await submit(['@write a work'], { worktree: true, verify });
  await expect.poll(() => read('ledger')).toBe('in\n');
  await runner.kill();
  await runner.restart();
  const { branch } = await fleet.reaches(job, { status: 'done', verification: { passed: true } });
  expect(repo.git('show', `${branch}:a`)).toBe('work');
});

test("a killed runner's git is ended, and the next commits the work, through a filter that the owner trusts", async () => {
  const { submit, runner, repo, read, folder, bifrost } = await machineWithRepository();
  repo.commit({ '.gitattributes': 'a filter=slow\n' });
  repo.git(
    'config',
    'filter.slow.clean',
    `test -s ${folder}/ledger || { echo $$ > ${folder}/ledger; sleep 600; }; cat`,
  );
  expect((await bifrost('root', 'add', folder, '--trust-filters')).stdout).toContain('runs these filters: test -s');
  const job = await submit(['@write a work'], { worktree: true });
  await expect.poll(() => read('ledger')).toMatch(/\d+\n/);
  await runner.kill();
  await runner.restart();
  await fleet.reaches(job, { status: 'done', warnings: [], diffstat: { files: 1 } });
  expect(startOf(Number(read('ledger')))).toBeUndefined();
});
