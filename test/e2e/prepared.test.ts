import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitRepository } from '../fakes/git-repository.ts';
import { like, useFleet } from './fleet.ts';
import { canMount, onDisk } from './harness.ts';

const fleet = useFleet();

async function machineWithRepository(options = {}) {
  const machine = await fleet.machine(options);
  const repo = gitRepository(machine.folder, { '.gitignore': '.env\nnode_modules\nbuilt\n', lock: '1' });
  const bifrost = (...args) => fleet.sandbox.bifrost(args, { env: { BIFROST_HOME: machine.home } });
  const job = async (line, worktree, status = 'done') =>
    fleet.reaches(await machine.submit(line, { backend: 'shell', worktree }), { status });
  const prepared = async () => JSON.parse((await bifrost('worktree', 'list', '--json')).stdout).prepared;
  return { ...machine, repo, bifrost, job, prepared };
}

test('a runner that is killed while it makes a spare leaves nothing that is used or stays', async () => {
  const { repo, runner, home, job, prepared, submit } = await machineWithRepository();
  repo.write(Object.fromEntries(Array.from({ length: 3000 }, (_, number) => [`node_modules/dep/${number}`, 'x'])));
  const store = join(home, 'worktrees/.prepared');
  const stored = () => (existsSync(store) ? readdirSync(store) : []);
  const [isWhole, worktree] = ['test $(ls node_modules/dep | wc -l) = 3000', { copy: 'node_modules' }];
  const first = await submit(isWhole, { backend: 'shell', worktree });
  await expect.poll(stored, { interval: 1 }).toHaveLength(1);
  await runner.kill();

  await runner.restart();
  await fleet.reaches(first, { status: 'done' });
  await job(isWhole, worktree);
  await expect.poll(prepared).toMatchObject([{ role: 'spare', isReady: true }]);
  await expect.poll(stored).toHaveLength(1);
  await job(isWhole, worktree);
});

test("a setup's result outlives the runner, is listed with its size, and is cleared away", async () => {
  const { runner, folder, bifrost, job, prepared } = await machineWithRepository();
  const added = await bifrost('root', 'add', folder, '--setup', 'date +%N > built', '--setup-needs', 'lock');
  expect(added.stdout).toContain('reused until there is a change in: lock');
  const first = await job('cat built', true);
  await runner.kill();
  await runner.restart();
  const later = await job('cat built', true);
  expect(later.output.match(/\d{9}/)[0]).toBe(first.output.match(/\d{9}/)[0]);

  await expect.poll(prepared).toMatchObject([{ role: 'original' }, { role: 'spare', isReady: true }]);
  expect((await bifrost('worktree', 'list')).stdout).toMatch(/\d KB +ready +the result of "date .*app\n.*a spare copy/);
  expect((await bifrost('worktree', 'clean')).stdout).toMatch(/Removed the \d+ KB that were prepared/);
  expect(await prepared()).toEqual([]);
});

test.skipIf(!canMount())(
  'a job takes the room of idle worktrees, and fails before it starts if that is too little',
  async () => {
    const { repo, runner, home, job } = await machineWithRepository({ program: onDisk('size=100m') });
    const seen = (path) => `/proc/${runner.pid}/root${path}`;
    repo.write({ 'node_modules/large': Buffer.alloc(30 * 2 ** 20, 1) });
    const worktree = { copy: 'node_modules' };
    const idle = await job('echo > work', worktree);
    await job('true', worktree);
    expect([existsSync(seen(idle.folder)), repo.filesOf(idle.branch)]).toEqual([
      false,
      expect.arrayContaining(['work']),
    ]);

    writeFileSync(seen(join(home, 'ballast')), Buffer.alloc(30 * 2 ** 20, 1));
    expect(await job('true', worktree, 'failed')).toMatchObject({
      errorKind: 'setup',
      error: like(/has [\d.]+ MB free, and the worktree needs 80.1 MB for a copy of .*node_modules. Free some space/),
    });
    rmSync(seen(join(home, 'ballast')));
    await job('true', worktree);
  },
);
