import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LANDING_METHODS } from '../../../src/protocol/work.ts';
import { GIT } from '../attempt/workshop.ts';
import { outcomes, yard } from './yard.ts';

const blocked = (message) => ({ result: 'blocked', message: expect.stringMatching(message) });

test('changes that wait together are set up and checked once, and the checkout follows with its uncommitted work', async () => {
  const { change, land, repo, entries, tip, read, ledger } = yard();
  const setup = `echo setup >> ${ledger}`;
  const changes = [
    change('a', undefined, { setup }),
    change('b', undefined, { setup }),
    change('c', undefined, { checks: [] }),
  ];
  repo.write({ 'README.md': 'Half done', staged: '', untracked: '' });
  repo.git('add', 'staged');
  const status = repo.git('status', '--short');
  expect(await land(changes)).toMatchObject({
    a: { result: 'landed', verified: true },
    c: { result: 'landed', verified: false, landedCommit: tip() },
  });
  expect([entries(), read('b'), repo.git('status', '--short')]).toEqual([['setup', tip()], 'b\n', status]);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('one bad change among twenty is found in a few checks, and the others land', async () => {
  const { change, land, entries, repo } = yard();
  const changes = Array.from({ length: 20 }, (_, n) => change(`c${n}`, n === 13 ? [{ bad: '' }] : undefined));
  const { c13, ...others } = await land(changes);
  expect(c13).toMatchObject({ result: 'verify', check: changes[0].checks[0] });
  expect(Object.values(outcomes(others))).toEqual(Array(19).fill('landed'));
  expect(entries().length).toBeLessThanOrEqual(7);
  expect(repo.filesOf('main')).not.toContain('bad');
});

test("a change that breaks a later one's check is the culprit, unless that check needs the later one", async () => {
  const { change, land, check } = yard();
  const careless = change('careless', [{ bad: '' }], { checks: [] });
  expect(outcomes(await land([careless, change('good')]))).toEqual({ careless: 'verify', good: 'landed' });
  const late = change('late', undefined, { checks: [{ ...check, command: 'test -e late -a ! -e bad' }] });
  expect(outcomes(await land([careless, late]))).toEqual({ careless: 'landed', late: 'verify' });
});

test('a conflict counts only against what has landed, and what is stacked on it waits', async () => {
  const { change, land } = yard();
  const [bad, a, b] = [change('bad', [{ bad: '', x: '0' }]), change('a', [{ x: '1' }]), change('b', [{ x: '2' }])];
  const results = await land([bad, a, b, change('child', undefined, { on: b })]);
  expect(outcomes(results)).toEqual({ bad: 'verify', a: 'landed', b: 'conflict', child: 'deferred' });
  expect(results.b.message).toContain('conflict: x');
});

test.each(LANDING_METHODS)('stacked changes land in order by %s, together or later, and only once', async (method) => {
  const { change, land, repo, read, tip } = yard();
  const a = change('a', [{ x: '1\n' }, { y: '' }], { method });
  const b = change('b', [{ x: '2\n' }], { method, on: a });
  const c = change('c', [{ x: '3\n' }], { method, on: b });
  const before = repo.commit({ meanwhile: '' });
  const first = await land([a, b]);
  expect(outcomes({ ...first, ...(await land([c])) })).toEqual({ a: 'landed', b: 'landed', c: 'landed' });
  const authors = repo.git('log', '--first-parent', '--format=%an', `${before}..main`).split('\n');
  expect([read('x'), authors]).toEqual(['3\n', method === 'rebase' ? Array(4).fill('Ada') : Array(3).fill('Bifrost')]);
  expect(repo.git('rev-list', '--merges', '--count', 'main')).toBe(method === 'merge' ? '3' : '0');
  const after = tip();
  expect([await land([a, b]), tip()]).toEqual([first, after]);
});

test('a change that holds the work of one that is not asked to land is blocked', async () => {
  const { change, land } = yard();
  const parent = change('parent');
  const child = { ...change('child', undefined, { on: parent }), parents: [] };
  expect((await land([child], { unlanded: [parent] })).child).toMatchObject(blocked(/work of the change parent/));
  expect(outcomes(await land([child, parent]))).toEqual({ parent: 'landed', child: 'landed' });
});

test('a commit that a person makes during the check is kept, and the result is checked again', async () => {
  const { change, land, app, entries, check, repo, tip } = yard();
  const command = `test -e mine || (cd ${app} && touch mine && git add mine && ${GIT} commit -qm Mine); ${check.command}`;
  await land([change('a', undefined, { checks: [{ ...check, command }] })]);
  expect([entries().length, entries().at(-1)]).toEqual([2, tip()]);
  expect(repo.filesOf('main')).toEqual(expect.arrayContaining(['a', 'mine']));
});

test('uncommitted and ignored files in the way block only the changes that would overwrite them', async () => {
  const { change, land, repo, read } = yard();
  const changes = [
    change('edits', [{ 'README.md': 'New' }]),
    change('adds', [{ '.gitignore': '', node_modules: '' }]),
    change('nests', [{ 'notes/new/one': '' }]),
    change('a'),
  ];
  repo.write({ 'README.md': 'Mine', node_modules: 'Mine', notes: 'Mine' });
  expect(await land(changes)).toMatchObject({
    edits: blocked(/in the way: README.md/),
    adds: blocked(/in the way: node_modules/),
    nests: blocked(/in the way: notes\./),
    a: { result: 'landed' },
  });
  expect([read('README.md'), read('node_modules'), repo.git('stash', 'list')]).toEqual(['Mine', 'Mine', '']);
});

test('a rebase of the target blocks a landing, and a target that is not checked out moves alone', async () => {
  const { change, land, repo, tip } = yard();
  const [a, other] = [change('a'), change('other', [{ x: '1' }])];
  const before = repo.commit({ x: '2' });
  expect(() => repo.git('rebase', other.branch)).toThrow();
  expect([(await land([a])).a, tip()]).toMatchObject([blocked(/rebase is under way on main in .*app\./), before]);
  repo.git('rebase', '--abort');
  repo.git('switch', other.branch);
  expect([(await land([a])).a.landedCommit, repo.git('status', '--short')]).toEqual([tip(), '']);
});

test('a fast-forward that was killed halfway is named with its fix, after which the change lands', async () => {
  const { change, land, repo, app, tip, read } = yard();
  repo.commit({ '.gitattributes': 'z filter=deadly\n' });
  const [a, before] = [change('a', [{ a: '1', z: '2' }]), tip()];
  const smudge = `test $PWD != ${app} || test -e ../killed || { touch ../killed; kill -9 $PPID; }; cat`;
  repo.git('config', '--file', '../user/.gitconfig', 'filter.deadly.smudge', smudge);
  expect([(await land([a])).a.result, tip(), read('a')]).toEqual(['blocked', before, '1']);
  expect((await land([a])).a).toMatchObject(blocked(/cut short there.*delete .*index.lock.*half changed/));
  rmSync(join(app, '.git/index.lock'));
  expect((await land([a])).a).toMatchObject(blocked(/in the way: a\./));
  rmSync(join(app, 'a'));
  expect([(await land([a])).a.result, read('z')]).toEqual(['landed', '2']);
});

test("landing needs the owner's consent, and never skips a check that it may not run", async () => {
  const { change, land, setRoot } = yard({ BIFROST_SHELL: '0' });
  const changes = [change('a', undefined, { checks: [] }), change('checked')];
  expect((await land(changes)).a).toMatchObject(blocked(/root add .*app --land main/));
  setRoot({ land: ['main'] });
  expect(await land(changes)).toMatchObject({ a: { result: 'landed' }, checked: blocked(/BIFROST_SHELL=1/) });
});

test('the target is pushed, never forced, and no hook or merge driver of the repository runs', async () => {
  const { change, land, repo, withRemote, tip, ledger, entries, app } = yard();
  const remote = withRemote();
  repo.commit({ '.gitattributes': 'x merge=trap\n' });
  const [a, b, c] = ['a', 'b', 'c'].map((id) =>
    change(id, [{ [id === 'b' ? id : 'x']: id }], { push: true, checks: [] }),
  );
  repo.write({ '../trap.sh': `#!/bin/sh\necho ran >> ${ledger}\n` });
  repo.git('config', 'merge.trap.driver', join(app, '../trap.sh'));
  const hooks = ['post-merge', 'reference-transaction', 'pre-push'].map((name) => join(app, '.git/hooks', name));
  for (const hook of hooks) symlinkSync(join(app, '../trap.sh'), hook);
  expect(outcomes(await land([a, c]))).toEqual({ a: 'landed', c: 'conflict' });
  expect([repo.git('-C', remote, 'rev-parse', 'main'), entries()]).toEqual([tip(), []]);
  for (const hook of hooks) rmSync(hook);
  repo.git('push', '--force', 'origin', `${c.commit}:refs/heads/main`);
  expect((await land([b])).b).toMatchObject({
    result: 'landed',
    message: expect.stringMatching(/could not be pushed.*git pull --no-rebase origin main && git push/),
  });
  expect(repo.git('-C', remote, 'rev-parse', 'main')).toBe(c.commit);
});

test("a file with a merge driver of the repository's is merged line by line, and only binary ones always conflict", async () => {
  const { change, land, repo, read, ledger, entries } = yard();
  repo.commit({ '.gitattributes': '* merge=own\n', x: '1\n2\n3\n', binary: '\x000' });
  const edits = { a: { x: 'a\n2\n3\n', binary: '\0a' }, b: { x: '1\n2\nb\n' }, c: { binary: '\0c' } };
  const changes = Object.entries(edits).map(([id, files]) => change(id, [files], { checks: [] }));
  repo.git('config', 'merge.own.driver', `echo ran >> ${ledger}`);
  expect(outcomes(await land(changes))).toEqual({ a: 'landed', b: 'landed', c: 'conflict' });
  expect([read('x'), entries()]).toEqual(['a\n2\nb\n', []]);
});

test('a landing that is cancelled in its check moves nothing', async () => {
  const { change, startLanding, check, entries, tip } = yard();
  const before = tip();
  const landing = startLanding([
    change('a', undefined, { checks: [{ ...check, command: `${check.command}; sleep 600` }] }),
  ]);
  await expect.poll(entries).toHaveLength(1);
  const { result, work } = await landing.stop();
  expect([result, work.results, tip()]).toEqual(['handed_back', undefined, before]);
});

test('an agent mends a conflict by editing, or else all is as before, and a rebase then lands it in a line', async () => {
  const { run, start, land, repo, agents, read, app } = yard();
  const job = await run('@write README.md Ours', { worktree: true });
  repo.commit({ 'README.md': 'Theirs\n' });
  const { sessionId, folder, work } = job;
  const followUp = { sessionId, folder, work: { branch: work.branch }, parent: { task: '', output: '' } };
  const mend = (steps) =>
    start(steps, { worktree: true }, { ...followUp, errand: { mending: { target: 'main' } } }).result;
  const limited = await mend(['@write half-done', '@once limit', '@write README.md Both']);
  expect(agents.calls()[1]).toMatchObject({ resumed: sessionId, stdin: expect.stringMatching(/markers in README.md/) });
  expect([limited.work.commit, repo.git('-C', folder, 'status', '--short')]).toEqual([work.commit, '']);

  const mended = await limited.again();
  expect(mended).toMatchObject({ result: 'done', warnings: [], work: { diffstat: { files: 2 } } });
  await land([{ id: 'a', title: 'A', ...mended.work, cwd: app, method: 'rebase', checks: [], parents: [] }]);
  expect([read('README.md'), repo.git('rev-list', '--merges', 'main')]).toEqual(['Both\n', '']);
});

test("a pull request's fetched base that merges cleanly costs no agent's turn, unless the check then fails", async () => {
  const { run, start, repo, agents, withRemote } = yard();
  const remote = withRemote();
  const payload = { worktree: { pr: true }, verify: 'test ! -e bad' };
  const { sessionId, folder, work } = await run('@write ours', payload);
  const followUp = { sessionId, folder, work: { branch: work.branch }, parent: { task: '', output: '' } };
  const errand = { feedback: { budget: null }, mending: { target: 'main', fetch: true } };
  function mendAfter(files) {
    repo.commit(files);
    repo.git('push', remote, 'main');
    repo.git('reset', '--hard', 'HEAD~');
    return start('Merge', payload, { ...followUp, errand }).result;
  }
  const merged = await mendAfter({ theirs: '' });
  expect(merged).toMatchObject({ result: 'done', work: { pushed: true, verification: { passed: true } } });
  expect([agents.calls().length, repo.filesOf(work.branch)]).toEqual([1, expect.arrayContaining(['ours', 'theirs'])]);

  repo.git('merge', 'origin/main');
  expect(await mendAfter({ bad: '' })).toMatchObject({ result: 'failed', errorKind: 'verify' });
  expect(agents.calls()[1]).toMatchObject({ resumed: sessionId, stdin: expect.stringContaining(payload.verify) });
});
