import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addRoot } from '../../../../src/runner/workspace/roots.ts';
import { allRecords } from '../../../../src/runner/workspace/worktree/records.ts';
import { gitRepository } from '../../../fakes/git-repository.ts';
import { failedAs, workshop } from '../../attempt/workshop.ts';
import { scratchFolders } from '../../scratch.ts';

test("a job works on a branch of its own, and the user's checkout, index and branch stay as they were", async () => {
  const { run, repo, app, agents } = workshop();
  repo.write({ 'staged.txt': 'mine', 'README.md': 'Half done' });
  repo.git('add', 'staged.txt');
  const index = readFileSync(join(app, '.git/index'));
  const job = await run(
    '@write new.js two',
    { worktree: true, cwd: join(app, 'src') },
    { title: 'Fix the Café: now!' },
  );
  expect(job).toMatchObject({ result: 'done', warnings: [], patch: expect.stringContaining('+++ b/src/new.js\n') });
  expect(job.work).toEqual({
    branch: 'bifrost/fix-the-cafe-now-job1',
    commit: repo.git('rev-parse', 'bifrost/fix-the-cafe-now-job1'),
    diffstat: { files: 1, insertions: 1, deletions: 0 },
    pushed: false,
    repository: app,
    target: 'main',
  });
  expect(agents.calls()[0].cwd).toBe(job.folder);
  expect(readFileSync(join(app, '.git/index'))).toEqual(index);
  expect(repo.git('status', '--short', '--branch')).toBe('## main\n M README.md\nA  staged.txt');
  expect(repo.git('log', '-1', '--format=%an %s', job.work.branch)).toBe('Bifrost Fix the Café: now!');
});

test('jobs that start together in one repository each get their own', async () => {
  const { script, repo } = workshop();
  const jobs = await Promise.all(Array.from({ length: 8 }, (_, n) => script(`echo > only-${n}`)));
  for (const [n, { error, work }] of jobs.entries()) {
    expect(error).toBeUndefined();
    expect(repo.git('diff', '--name-only', 'main', work.branch)).toBe(`only-${n}`);
  }
});

test('base says where a branch starts, and a branch that exists is carried on', async () => {
  const { script, repo } = workshop();
  repo.git('tag', 'v1');
  repo.commit({ later: '' });
  expect(await script('test ! -e later && echo > a', { base: 'v1', branch: 'fix/é' })).toMatchObject({
    result: 'done',
  });
  const second = await script('test -e a && echo > b', { branch: 'fix/é' });
  expect(second).toMatchObject({ result: 'done', work: { diffstat: { files: 2 } } });
});

test('what stands in the way is named as setup, before an agent starts, and leaves nothing behind', async () => {
  const { run, repo, base, home, agents } = workshop();
  mkdirSync(join(base, 'plain'));
  gitRepository(join(base, 'empty'));
  const cases = [
    [{ cwd: join(base, 'plain'), worktree: true }, /plain is not in a git repository.*git init/],
    [{ cwd: join(base, 'empty'), worktree: true }, /empty has no commits yet/],
    [{ worktree: { base: 'mian' } }, /no branch, tag or commit named "mian"/],
    [{ worktree: { branch: 'main' } }, /main is in use: it is checked out in .*app/],
    [{ worktree: { branch: 'a..b' } }, /does not take "a..b"/],
    [{ worktree: { branch: 'main/sub' } }, /refs\/heads\/main' exists/],
    [{ worktree: { setup: 'echo out; echo no such package >&2; exit 7' } }, /exited with code 7.*no such package/s],
    [{ worktree: { copy: '.env' } }, /nothing at .*app\/.env/],
    [{ worktree: { copy: '.env*' } }, /one path, not a pattern or a list/],
  ];
  for (const [payload, error] of cases) expect(await run('Go', payload)).toMatchObject(failedAs('setup', error));
  expect([agents.calls(), allRecords(home), repo.git('branch')]).toEqual([[], [], '* main']);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
  const withoutGit = await workshop({ PATH: base }).run('Go', { worktree: true });
  expect(withoutGit).toMatchObject(failedAs('setup', /needs git/));
});

test('a branch that a job is working on refuses a new job, and makes a follow-up wait', async () => {
  const { start, script, entries, ledger } = workshop();
  const worktree = { branch: 'topic' };
  const first = start(`echo > a; echo in >> ${ledger}; sleep 600`, { backend: 'shell', worktree });
  await expect.poll(entries).toEqual(['in']);
  const followUp = script('test -e a', worktree, {}, { work: worktree });
  expect(await script('true', worktree)).toMatchObject(failedAs('setup', /in use: job job1 is working on it/));
  await first.stop();
  expect(await followUp).toMatchObject({ result: 'done' });
});

test('an interrupted setup is done again from the start, and a finished one is not', async () => {
  const { start, ledger, entries } = workshop();
  const setup = `test ! -e half && touch half && echo setup >> ${ledger} && { test $(wc -l < ${ledger}) -gt 1 || sleep 600; }`;
  const job = start('@limit', { worktree: { setup } });
  await expect.poll(entries).toHaveLength(1);
  const stopped = await job.stop();
  expect(stopped.result).toBe('handed_back');
  const limited = await stopped.again();
  expect(limited.errorKind).toBe('rate_limit');
  expect(await limited.again()).toMatchObject({ result: 'done', folder: limited.folder });
  expect(entries()).toHaveLength(2);
});

test("a follow-up has its reviewer's commits, and gets its worktree back if that was deleted", async () => {
  const { run, repo } = workshop();
  const first = await run('@write a 1', { worktree: true, backend: 'gemini' });
  repo.git('switch', first.work.branch);
  repo.commit({ review: '' });
  repo.git('switch', 'main');
  const second = await first.followUp('@sh cp review b');
  expect(second).toMatchObject({ result: 'done', folder: first.folder, work: { diffstat: { files: 3 } } });
  rmSync(first.folder, { recursive: true });
  const third = await second.followUp('@sh cp b c');
  expect(third).toMatchObject({
    result: 'done',
    sessionId: first.sessionId,
    warnings: [],
    work: { diffstat: { files: 4 } },
  });
});

test('copied files are there and never committed, even if git does not ignore them and the agent adds them', async () => {
  const { script, repo, app } = workshop();
  repo.write({ 'node_modules/dep/index.js': 'dep', '.env': 'KEY=1', 'src/local.json': '{}', 'src/main.js': 'unsaved' });
  symlinkSync('dep/index.js', join(app, 'node_modules/link'));
  const line =
    'grep KEY ../.env local.json; rm ../node_modules/dep/index.js; test ! -e ../node_modules/link && cp main.js new && git add -f ..';
  const job = await script(line, { copy: ['node_modules/', '../.env', '.'] }, { cwd: join(app, 'src') });
  expect(job.result).toBe('done');
  expect(repo.git('diff', '--name-only', 'main', job.work.branch)).toBe('src/new');
  expect(repo.git('show', `${job.work.branch}:src/new`)).toBe('one');
  expect(existsSync(join(job.folder, 'local.json')) && existsSync(join(app, 'node_modules/link'))).toBe(true);
});

test('copy reaches nothing outside the repository, and writes nothing outside the worktree', async () => {
  const { script, repo, app, base, user } = workshop();
  writeFileSync(join(base, 'secret'), '');
  symlinkSync(base, join(app, 'out'));
  for (const copy of ['../secret', join(base, 'secret'), 'out/secret', 'out']) {
    expect(await script('true', { copy })).toMatchObject(failedAs('setup', /outside the repository/));
  }
  expect(await script('true', { copy: '.git/config' })).toMatchObject(failedAs('setup', /git's own files/));
  repo.git('switch', '-c', 'linked');
  symlinkSync(user, join(app, 'local'));
  repo.commit({});
  repo.git('switch', 'main');
  repo.write({ 'local/file': '' });
  expect(await script('true', { base: 'linked', copy: 'local/file' })).toMatchObject(failedAs('setup', /leads out/));
  expect(existsSync(join(user, 'file'))).toBe(false);
});

test("a root's defaults prepare a worktree with the shell off, where a job's own setup is refused", async () => {
  const { run, repo, app, home, owner } = workshop({ BIFROST_SHELL: '0' });
  repo.write({ '.env': 'KEY=1' });
  addRoot(home, app, app, { setup: 'cp .env node_modules', copy: ['.env'] });
  addRoot(home, `renamed=${app}`, app);
  owner.refresh();
  const job = await run('@sh test -e ../node_modules', { worktree: true, cwd: join(app, 'src') });
  expect(job).toMatchObject({ result: 'done', work: { diffstat: { files: 0 } } });
  expect(owner.roots).toContainEqual({ name: 'renamed', path: app });
  expect(await run('Go', { worktree: { setup: 'true' } })).toMatchObject(failedAs('permission', /BIFROST_SHELL=1/));
});

const handedOn = ({ jobId, title, work: { branch, commit, pushed } }) => ({ jobId, title, branch, commit, pushed });

test('a job starts from the branches that it inherits, merged, and a conflict between them is setup', async () => {
  const { script } = workshop();
  const [a, b, clash] = (await Promise.all(['echo 1 > a', 'echo > b', 'echo 2 > a'].map((line) => script(line)))).map(
    handedOn,
  );
  const merged = await script('cat a b > c', true, {}, { inputs: [a, b] });
  expect(merged).toMatchObject({ result: 'done', work: { diffstat: { files: 1 } } });
  expect(await script('true', true, {}, { inputs: [a, clash] })).toMatchObject(failedAs('setup', /conflict in a\. /));
});

test("a job that builds on another's branch has that one's target", async () => {
  const { script, repo } = workshop();
  repo.git('branch', 'develop');
  const parent = await script('echo > a', { base: 'develop' });
  const children = [
    script('true', { base: parent.work.branch }),
    script('true', true, {}, { inputs: [handedOn(parent)] }),
  ];
  for (const child of children) expect((await child).work.target).toBe('develop');
});

test('a pushed branch is fetched by a machine that lacks it, and a failed push is a warning with its fix', async () => {
  const { script, withRemote } = workshop();
  const unpushed = await script('echo > a', { push: true });
  expect(unpushed).toMatchObject({ result: 'done', work: { pushed: false } });
  expect(unpushed.warnings).toEqual([expect.stringMatching(/run: git -C .*app push origin bifrost\/.*no remote/s)]);

  const origin = withRemote();
  const other = workshop();
  other.repo.git('remote', 'add', 'origin', origin);
  const pushed = await script('echo > b', { push: true });
  expect(pushed).toMatchObject({ warnings: [], work: { pushed: true } });
  expect(await other.script('test -e b', true, {}, { inputs: [handedOn(pushed)] })).toMatchObject({ result: 'done' });
  const lacking = await other.script('true', true, {}, { inputs: [handedOn(unpushed)] });
  expect(lacking).toMatchObject(failedAs('setup', /is not in .*worktree.push/));
});

test("a commit that a person made in a finished job's worktree is kept, or the conflict is named", async () => {
  const { script, repo } = workshop();
  const first = await script('echo > a');
  const byHand = gitRepository(first.folder);
  const own = byHand.commit({ mine: '1' });
  const second = await first.followUp('echo > b');
  expect(repo.git('rev-parse', `${second.work.branch}~`)).toBe(own);

  const clashing = byHand.commit({ mine: '2' });
  repo.git('switch', first.work.branch);
  repo.commit({ mine: '3' });
  repo.git('switch', 'main');
  expect(await second.followUp('true')).toMatchObject(
    failedAs('setup', /conflicts in mine with a commit that somebody/),
  );
  expect(byHand.git('rev-parse', 'HEAD')).toBe(clashing);
});

test('no branch is made in a repository that reaches beyond the roots, or from the scratch folder', async () => {
  const { base, user } = scratchFolders('user', 'notes');
  const outer = gitRepository(base, { 'notes/a': '' });
  const { script } = workshop({ BIFROST_ROOTS: join(base, 'notes') }, user);
  const refused = await script('true', true, { cwd: join(base, 'notes') });
  expect(refused).toMatchObject(failedAs('permission', /outside this runner's roots.*root add/));
  expect(await script('true', true, { cwd: undefined, project: 'scratch' })).toMatchObject(
    failedAs('setup', /scratch/),
  );
  expect(outer.git('branch')).toBe('* main');
});

test('a project of .bare and its worktrees names the folder to use, and works there', async () => {
  const { script, repo, base } = workshop();
  const [project, main] = [join(base, 'project'), join(base, 'project/main')];
  repo.git('clone', '--bare', '.', join(project, '.bare'));
  writeFileSync(join(project, '.git'), 'gitdir: ./.bare\n');
  repo.git('-C', project, 'worktree', 'add', 'main');
  expect(await script('true', true, { cwd: project })).toMatchObject(failedAs('setup', /cwd: .*project\/main$/));
  expect(await script('git status && echo > a', true, { cwd: main })).toMatchObject({
    work: { diffstat: { files: 1 } },
  });
});

test("a remote's branches are found whatever it is called", async () => {
  const { script, repo, withRemote } = workshop();
  withRemote('upstream');
  repo.commit({ later: '' });
  repo.git('push', 'upstream', 'main:topic');
  repo.git('reset', '--hard', 'HEAD~');
  for (const worktree of [{ base: 'topic' }, { branch: 'topic', push: true }]) {
    expect(await script('test -e later', worktree)).toMatchObject({ result: 'done', warnings: [] });
  }
});

test('a root may be a part of a repository, if that holds its files', async () => {
  const { base } = scratchFolders();
  const project = gitRepository(join(base, 'project'), { 'packages/api/a': '' });
  project.write({ 'loose/a': '' });
  const [api, loose] = ['packages/api', 'loose'].map((name) => join(project.folder, name));
  const scriptIn = (cwd) => workshop({ BIFROST_ROOTS: cwd }).script('echo > b', true, { cwd });
  expect(await scriptIn(api)).toMatchObject({ result: 'done', patch: expect.stringContaining('b/packages/api/b') });
  expect(await scriptIn(loose)).toMatchObject(failedAs('permission', /root add/));
});

test('a shallow, sparse and partial clone with a detached HEAD loses no file', async () => {
  const { script, repo, base } = workshop();
  repo.git('config', 'uploadpack.allowFilter', 'true');
  repo.commit({ 'far/a': 'one\n', 'far/b': 'two\n' });
  const cwd = join(base, 'clone');
  repo.git('clone', '--depth=1', '--sparse', '--filter=blob:none', `file://${repo.folder}`, cwd);
  repo.git('-C', cwd, 'switch', '--detach');
  const job = await script('mkdir -p far; echo new | tee far/a far/c README.md', true, { cwd, verify: 'true' });
  expect(job).toMatchObject({ result: 'done', warnings: [], work: { diffstat: { files: 3, deletions: 2 } } });
});

test('a file that the agent adds beside a copied one is committed, with the line ends that git is told', async () => {
  const { script, repo } = workshop();
  repo.commit({ '.gitattributes': '* text=auto eol=crlf\n' });
  repo.write({ 'local/key': '' });
  const job = await script(String.raw`printf 'a\r\n' > local/new`, { copy: 'local/key' }, { verify: 'true' });
  expect(job).toMatchObject({ warnings: [], work: { diffstat: { files: 1 } }, patch: expect.stringMatching(/\+a\n$/) });
});
