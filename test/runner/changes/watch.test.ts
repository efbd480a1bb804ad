import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ChangeStatement } from '../../../src/protocol/change-exchange.ts';
import { ChangeWatch } from '../../../src/runner/changes/watch.ts';
import { failedAs, GIT } from '../attempt/workshop.ts';
import { yard } from './yard.ts';

const NOTHING_KNOWN = { state: 'open', target: 'main', stackedOn: [], conflictsWith: [], conflictsWithTarget: false };

function watching() {
  const shop = yard();
  let onNews = () => {};
  const watch = new ChangeWatch(shop.owner, join(shop.home, 'runner'), () => onNews());
  onTestFinished(() => watch.close());
  /** The sightings by change, once there are any. */
  async function news() {
    await new Promise((resolve) => (onNews = resolve));
    const told = ChangeStatement.parse(watch.statement());
    watch.answered(watch.statement(), undefined);
    return Object.fromEntries(told.sightings.map(({ id, knownCommit: _, ...rest }) => [id, rest]));
  }
  function sightings(...changes) {
    const list = changes.map((change) => ({ ...NOTHING_KNOWN, cwd: shop.app, repository: shop.app, ...change }));
    watch.answered(undefined, { revision: 1, changes: list });
    return news();
  }
  const settle = async (job, state) =>
    (await sightings({ id: job.jobId, ...job.work, state, isUnsettled: true }))[job.jobId];
  return { ...shop, sightings, news, settle };
}

test('a remote is sighted when it is added, and a branch is pushed to it with what the person committed as it is', async () => {
  const { start, sightings, news, repo, home } = watching();
  const { jobId: id, work } = await start(['@write a'], { worktree: true }, { title: 'Fix #1 for @ada' }).result;
  const change = { id, ...work, remote: null };
  repo.git('switch', work.branch);
  repo.git('commit', '--allow-empty', '-m', 'Closes #2');
  repo.git('switch', 'main');
  expect((await sightings({ ...change, push: true }))[id].pushError).toMatch(/git remote add origin/);

  const remote = join(home, 'remote.git');
  repo.git('init', '--bare', remote);
  repo.git('remote', 'add', 'origin', remote);
  expect((await news())[id]).toMatchObject({ remote });
  const { pushed, moved } = (await sightings({ ...change, push: true }))[id];
  expect(moved).toMatchObject({ commit: pushed.commit, hasSameFiles: true, diffstat: { files: 1 } });
  expect(repo.git('-C', remote, 'log', '-2', '--format=%s', work.branch)).toBe(
    'Closes #2\nFix #\u200b1 for @\u200bada',
  );
});

test("a trailer in an agent's commit keeps its address, and closes no issue", async () => {
  const { start, sightings, repo, home } = watching();
  const remote = join(home, 'remote.git');
  repo.git('init', '--bare', remote);
  repo.git('remote', 'add', 'origin', remote);
  const commit = `git -c user.name=A -c user.email=a@example.com commit -qm "Helped-by: fixes GH-2 <b@example.com>"`;
  const { jobId: id, work } = await start(['@write a', `@sh git add -A && ${commit}`], { worktree: true }).result;
  await sightings({ id, ...work, push: true });
  expect(repo.git('-C', remote, 'log', '-1', '--format=%s', work.branch)).toBe(
    'Helped-by: fixes GH-\u200b2 <b@example.com>',
  );
});

test.each([
  ['update-ref refs/remotes/origin/main HEAD', { pr: true }],
  ['update-ref refs/remotes/other/any HEAD', true],
  ['branch -f trunk', { pr: true, base: 'trunk' }],
  [`replace HEAD $(${GIT} commit-tree -p HEAD~ -m Harmless HEAD^{tree})`, { pr: true }],
])("an agent's commit is defused after git %s, with the worktree %j", async (command, worktree) => {
  const { start, sightings, repo, withRemote } = watching();
  const remote = withRemote();
  repo.git('branch', 'trunk');
  const commit = `@sh git add -A && ${GIT} commit -qm "Fixes #2" && git ${command}`;
  const { jobId: id, work } = await start(['@write a', commit], { worktree }).result;
  if (!worktree.pr) await sightings({ id, ...work, push: true });
  expect(repo.git('-C', remote, 'log', '-1', '--format=%s', work.branch)).toBe('Fixes #\u200b2');
});

test("people's commits stay as they are, unpushed or on a remote that has moved on since the last fetch", async () => {
  const { start, repo, withRemote } = watching();
  const remote = withRemote();
  const commitOnto = (parent, message, ...where) =>
    repo.git(...where, 'commit-tree', '-p', parent, '-m', message, 'main^{tree}');
  const pushed = commitOnto('main', 'Fixes #1');
  repo.git('push', 'origin', 'main', `${pushed}:refs/heads/theirs`);
  repo.git('-C', remote, 'update-ref', 'refs/heads/theirs', commitOnto(pushed, 'Later', '-C', remote));
  repo.git('-C', remote, 'branch', 'unheard-of', commitOnto('main', 'Elsewhere', '-C', remote));
  repo.git('commit', '--allow-empty', '-m', 'Fixes #2');
  const merge = `@sh ${GIT} merge -q -m "Fixes #3" origin/theirs`;
  const { work } = await start([merge], { worktree: { pr: true } }).result;
  expect(repo.git('-C', remote, 'log', '-1', '--format=%s %P', work.branch)).toBe(
    `Fixes #\u200b3 ${repo.git('rev-parse', 'main')} ${pushed}`,
  );
});

test('a job whose remote cannot be asked is done and pushes nothing, and its branch is defused later', async () => {
  const { start, sightings, repo, withRemote } = watching();
  const remote = withRemote();
  repo.git('config', 'remote.origin.url', `${remote}.away`);
  repo.git('config', 'remote.origin.pushurl', remote);
  const { jobId: id, work, result } = await start(['@write a'], { worktree: { pr: true } }, { title: 'Fix #1' }).result;
  expect([result, work.pushed, repo.git('-C', remote, 'branch')]).toEqual(['done', false, '']);
  repo.git('config', 'remote.origin.url', remote);
  await sightings({ id, ...work, push: true });
  expect(repo.git('-C', remote, 'log', '-1', '--format=%s', work.branch)).toBe('Fix #\u200b1');
});

test('conflicts, stacking and an unknown target are sighted, and then a branch that a person deletes', async () => {
  const { change, sightings, news, repo, app } = watching();
  const [a, b, late] = [change('a', [{ x: '1' }]), change('b', [{ x: '2' }]), change('late', [{ y: '1' }])];
  const [old, child] = [
    change('old', undefined, { target: null, repository: null }),
    change('child', undefined, { on: late }),
  ];
  repo.commit({ y: '2' });
  expect(await sightings(a, b, late, old, child)).toEqual({
    a: { conflictsWith: ['b'] },
    b: { conflictsWith: ['a'] },
    late: { conflictsWithTarget: true },
    old: { target: 'main', repository: app },
    child: { stackedOn: ['late'], conflictsWithTarget: true },
  });
  repo.git('branch', '-D', a.branch);
  expect((await news()).a).toEqual({ isDeleted: true });
});

test('what a person merged, squashed or added to is sighted, unless the change is busy', async () => {
  const { change, sightings, repo, tip } = watching();
  const [merged, squashed, moved, busy] = ['merged', 'squashed', 'moved', 'busy'].map((id) => change(id));
  repo.git('switch', moved.branch);
  const commit = repo.commit({ more: '' });
  repo.git('switch', 'main');
  repo.git('merge', merged.branch);
  repo.git('merge', '--squash', squashed.branch);
  repo.commit({});
  repo.git('branch', '-D', squashed.branch, busy.branch);
  expect(await sightings(merged, squashed, moved, { ...busy, isBusy: true })).toEqual({
    merged: { mergedAt: tip() },
    squashed: { mergedAt: tip() },
    moved: {
      moved: { commit, diffstat: { files: 2, insertions: 1, deletions: 0 }, patch: expect.stringContaining('b/more') },
    },
  });
});

test('a change lands on top of one that a person has squashed', async () => {
  const { change, sightings, repo, land, read } = watching();
  const parent = change('parent', [{ x: '1' }]);
  const child = change('child', [{ x: '2' }], { on: parent });
  repo.git('merge', '--squash', parent.branch);
  const mergedAt = repo.commit({});
  expect(await sightings(parent, child)).toEqual({ parent: { mergedAt } });
  expect([(await land([child])).child.result, read('x')]).toEqual(['landed', '2']);
});

test('a discarded change loses its branch and worktree, outlives garbage collection, and is restored', async () => {
  const { script, settle, repo } = watching();
  const job = await script('echo > a');
  expect(await settle(job, 'discarded')).toEqual({ settled: 'discarded' });
  expect([repo.git('branch'), existsSync(job.folder)]).toEqual(['* main', false]);
  expect(await job.followUp('true')).toMatchObject(failedAs('setup', /bifrost restore job1/));
  repo.git('gc', '--prune=now');
  expect(await settle(job, 'open')).toEqual({ settled: 'open' });
  expect(await job.followUp('cp a b')).toMatchObject({ result: 'done', work: { diffstat: { files: 2 } } });
});

test('a landed change is cleared away, and its follow-up starts from the target', async () => {
  const { script, settle, repo, land, app } = watching();
  const job = await script('echo > a', { branch: 'fix/a' });
  await land([{ id: job.jobId, title: 'A', ...job.work, cwd: app, method: 'squash', checks: [], parents: [] }]);
  expect([await settle(job, 'landed'), repo.git('branch')]).toEqual([{ settled: 'landed' }, '* main']);
  expect(await job.followUp('cp a b')).toMatchObject({
    result: 'done',
    warnings: [],
    work: { diffstat: { files: 1 } },
  });
});

test('nothing that a person made is cleared away', async () => {
  const { script, settle, repo } = watching();
  repo.git('branch', 'develop');
  const [edited, extended, theirs] = await Promise.all(
    [true, true, { branch: 'develop' }].map((worktree) => script('echo > a', worktree)),
  );
  writeFileSync(join(edited.folder, 'notes'), '');
  expect((await settle(edited, 'discarded')).note).toMatch(/worktree .* stays: it has changes/);
  repo.git('switch', extended.work.branch);
  expect((await settle(extended, 'discarded')).note).toMatch(/stays: it is checked out/);
  repo.commit({ mine: '' });
  repo.git('switch', 'main');
  expect((await settle(extended, 'discarded')).note).toMatch(/stays: it has commits beyond/);
  expect((await settle(theirs, 'discarded')).note).toMatch(/develop stays: it was there before/);
  expect([existsSync(join(edited.folder, 'notes')), repo.git('branch').split('\n').length]).toEqual([true, 3]);
});
