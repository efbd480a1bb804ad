import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { useFleet } from './fleet.ts';

const fleet = useFleet();

async function project() {
  const machine = await fleet.machine();
  const repo = gitRepository(machine.folder, { '.gitignore': '.env\nledger\n' });
  const finished = async (steps, verify = 'true') =>
    fleet.reaches(await machine.submit(steps, { worktree: true, verify }), { status: 'done' });
  const { changes } = fleet.plane.client;
  const reaches = ({ id }, expected) => expect.poll(() => changes.get(id)).toMatchObject(expected);
  return { ...machine, repo, finished, changes, reaches };
}

test('a conflict and a failure together go back to their agents, and then everything has landed', async () => {
  const { finished, changes, reaches, repo, read } = await project();
  const verify = '! { test -e a && test -e clash; }';
  const first = await finished(['@write x 1', '@next', '@write x both'], verify);
  const other = await finished(['@write a'], verify);
  const conflicting = await finished(['@write x 2', '@next', '@write x both'], verify);
  const failing = await finished(['@write clash', '@next', '@sh mv clash b'], verify);
  await reaches(first, { target: 'main', conflictsWith: [conflicting.id] });
  const ids = [first, conflicting, other, failing].map(({ id }) => id);
  await changes.landMany({ ids });
  expect(await changes.wait(ids)).toMatchObject(Array(4).fill({ state: 'landed', verified: true, error: null }));
  expect([repo.filesOf('main'), read('x')]).toEqual([['.gitignore', 'a', 'b', 'x'], 'both\n']);
  await expect.poll(() => [repo.git('branch'), existsSync(first.folder)]).toEqual(['* main', false]);
});

test('a change whose agent cannot mend it is open again, with its branch as it was', async () => {
  const { finished, changes, repo } = await project();
  const job = await finished(['@write x 1']);
  repo.commit({ x: '2' });
  await changes.land(job.id);
  const [change] = await changes.wait([job.id]);
  expect(change).toMatchObject({
    state: 'open',
    errorKind: 'conflict',
    error: expect.stringContaining(' x'),
    headJobId: job.id,
  });
  expect(repo.git('rev-parse', job.branch)).toBe(job.commit);
});

test('a change lands once though its runner and the plane are killed during the check', async () => {
  const { finished, changes, reaches, repo, read, write, folder, runner } = await project();
  const job = await finished(
    ['@write a'],
    `if grep -q hang ${folder}/ledger; then echo in > ${folder}/ledger; sleep 600; fi`,
  );
  write('ledger', 'hang');
  await changes.land(job.id, { method: 'squash' });
  await expect.poll(() => read('ledger')).toBe('in\n');
  await Promise.all([runner.kill(), fleet.plane.kill()]);
  await fleet.plane.restart();
  await runner.restart();
  await reaches(job, { state: 'landed' });
  expect(repo.git('rev-list', '--count', 'main')).toBe('2');
});

test('a change follows its branch through discard, restore and what a person does with plain git', async () => {
  const { finished, changes, reaches, repo } = await project();
  const job = await finished(['@write a']);
  await changes.discard(job.id);
  await expect.poll(() => repo.git('branch')).toBe('* main');
  await changes.restore(job.id);
  await expect.poll(() => repo.git('branch')).toContain(job.branch);
  repo.git('switch', job.branch);
  const commit = repo.commit({ mine: '' });
  repo.git('switch', 'main');
  await reaches(job, { state: 'open', commit, diffstat: { files: 2 } });
  repo.git('merge', job.branch);
  await reaches(job, { state: 'landed', landedCommit: commit });
});
