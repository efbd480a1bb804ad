import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failedAs, GIT, workshop } from '../../attempt/workshop.ts';

/** `other` changes README.md, or does what `change` does. */
function withOther(change = (repo) => repo.commit({ 'README.md': 'Theirs\n' })) {
  const shop = workshop();
  shop.repo.git('switch', '-c', 'other');
  change(shop.repo);
  shop.repo.git('switch', 'main');
  return shop;
}
const OURS = `echo Ours > README.md && ${GIT} commit -qam Ours`;
const parentsOf = (repo, commit) => repo.git('log', '-1', '--format=%P', commit).split(' ');

test.each([
  ['a merge that conflicts', `${GIT} merge other`, /conflict markers in README.md/],
  ['markers that the agent committed', `${GIT} merge other; ${GIT} commit -qam Oops`, /conflict markers in README.md/],
  ['a cherry-pick that conflicts', `${GIT} cherry-pick other`, /conflict markers in README.md/],
  ['a rebase that has stopped', `${GIT} rebase other; echo Both > README.md`, /a git rebase that is not finished/],
])('%s is never done, and is not pushed', async (_, line, error) => {
  const { script, repo, withRemote } = withOther();
  const remote = withRemote();
  const job = await script(`${OURS}; ${line}; true`, { push: true });
  expect(job).toMatchObject(failedAs('verify', error));
  expect(repo.git('ls-remote', remote, job.work.branch)).toBe('');
});

test('a conflict goes back to the agent, and its resolution is committed with both parents', async () => {
  const { run, repo, agents } = withOther();
  const job = await run([`@sh ${OURS}; ${GIT} merge other; true`, '@next', '@write README.md Both'], {
    worktree: true,
  });
  expect(job).toMatchObject({ result: 'done', warnings: [] });
  expect(agents.calls()[1].stdin).toContain('conflict markers in README.md');
  expect(parentsOf(repo, job.work.commit)[1]).toBe(repo.git('rev-parse', 'other'));
  expect(repo.git('show', `${job.work.commit}:README.md`)).toBe('Both');
});

test('a job that ends in a conflict keeps it for a follow-up', async () => {
  const { run, repo } = withOther();
  const stuck = await run(`@sh ${OURS}; ${GIT} merge other; true`, { worktree: true });
  expect(stuck).toMatchObject(failedAs('verify', /README.md in the last of 3 rounds/));
  const job = await stuck.followUp('@write README.md Both');
  expect([job.result, parentsOf(repo, job.work.commit).length]).toEqual(['done', 2]);
});

test('the agent is asked once about a conflict that has no markers', async () => {
  const { run, agents } = withOther((repo) => repo.git('rm', 'README.md') && repo.commit({}));
  expect(await run(`@sh ${OURS}; ${GIT} merge other; true`, { worktree: true })).toMatchObject({ result: 'done' });
  expect(agents.calls().map(({ stdin }) => stdin.includes('a conflict over README.md'))).toEqual([false, true]);
});

test('lines like markers are let through in a new file, a fixture or a code block, and where .gitattributes says so', async () => {
  const { script, repo } = workshop();
  repo.commit({ old: '<<<<<<< x\n' });
  const markers = String.raw`printf '<<<<<<< a\n=======\n>>>>>>> b\n'`;
  const block = `{ echo '~~~diff'; ${markers}; echo '~~~'; } >> README.md`;
  expect(await script(`${markers} | tee fixture >> old; ${block}`)).toMatchObject({
    result: 'done',
    warnings: [expect.stringMatching(/markers in README.md, fixture, old/)],
  });
  const allowed = await script(`${markers} >> README.md; echo '* conflict-marker-size=32' > .gitattributes`);
  expect(allowed).toMatchObject({ result: 'done', warnings: [] });
});

test.each(['merge', 'rebase'])("after a %s with its target, a job's diff is its own work alone", async (command) => {
  const { script, repo } = workshop();
  const first = await script('echo > mine');
  const stacked = await script('echo > stacked', true, {}, { inputs: [{ jobId: first.jobId, ...first.work }] });
  repo.commit({ theirs: '' });
  for (const job of command === 'merge' ? [first, stacked] : [first]) {
    const { work, patch } = await job.followUp(`${GIT} ${command} main`);
    expect([repo.filesOf(work.commit).includes('theirs'), work.diffstat.files, patch]).toEqual([true, 1, job.patch]);
  }
});

test('a link that setup made, or that leads out, is left out, even if the agent commits it', async () => {
  const { script, repo, app } = workshop();
  repo.commit({ '.gitignore': 'node_modules/\n' });
  mkdirSync(join(app, 'node_modules'));
  const line = `git add -A; ${GIT} commit -qm All; ln -s ../../x src/up; ln -s ${app} back; ln -s ../README.md src/in`;
  const job = await script(line, { setup: `ln -s ${app}/node_modules` }, { verify: 'test -L back -a -L node_modules' });
  expect(job).toMatchObject({
    result: 'done',
    warnings: [expect.stringMatching(/lead out.*back, src\/up/), expect.stringMatching(/own commits.*node_modules/)],
  });
  expect(repo.git('log', '--format=', '--name-only', `main..${job.work.branch}`)).toBe('src/in');
});

test('files that a setup changes are named', async () => {
  const job = await workshop().script('true', { setup: 'echo > README.md; echo > built; echo > node_modules' });
  expect(job.warnings).toEqual([expect.stringMatching(/setup changed README.md, built, which/)]);
});

test('what a check commits, hides or stops ignoring is undone, and what is ignored stays', async () => {
  const { script, repo } = workshop();
  const verify = `echo BROKEN > a; ${GIT} commit -qam Broken; echo hidden | tee hidden > .gitignore`;
  const job = await script('echo work > a; echo > node_modules', true, { verify });
  expect(repo.git('show', `${job.work.branch}:a`)).toBe('work');
  expect(['hidden', 'node_modules'].map((name) => existsSync(join(job.folder, name)))).toEqual([false, true]);
});

test('a copied folder that points at the checkout is named, with a setup line', async () => {
  const { script, repo, app } = workshop();
  repo.write({
    '.venv/site-packages/__editable__.app.pth': `${app}/src\n`,
    'plain/site-packages/a.pth': `${app}/plain/x`,
  });
  mkdirSync(join(app, 'node_modules'));
  symlinkSync(join(app, 'src'), join(app, 'node_modules/app'));
  expect((await script('true', { copy: ['.venv', 'plain', 'node_modules'] })).warnings).toEqual([
    expect.stringMatching(/copy of .venv points at your checkout.*pip install -e \.$/),
    expect.stringMatching(/copy of node_modules points at your checkout.*npm ci$/),
  ]);
});

test.each([
  ['-diff', /conflict markers in README.md/],
  ['binary', /a conflict over README.md/],
  ['merge=own', /a conflict over README.md/],
  ['filter=rot', /conflict markers in README.md|a conflict over README.md/],
])('a conflict in a file with the attribute %s is never done', async (attribute, error) => {
  const { script, repo } = withOther();
  const rot = '"tr a-z b-za"\nsmudge = "tr b-za a-z"';
  repo.write({ '../user/.gitconfig': `[merge "own"]\ndriver = false\n[filter "rot"]\nclean = ${rot}\n` });
  repo.commit({ '.gitattributes': `README.md ${attribute}\n` });
  expect(await script(`${OURS}; ${GIT} merge other; true`)).toMatchObject(failedAs('verify', error));
});

test('markers are found in a file that git stores encoded, and in one that both sides renamed', async () => {
  const { script, repo } = workshop();
  repo.write({ '../user/.gitconfig': '[filter "code"]\nclean = base64\n' });
  const job = await script(
    `echo '<<<<<<< HEAD' > README.md; echo 'README.md filter=code' > .gitattributes; echo '<<<<<<<< HEAD:a' > src/main.js`,
  );
  expect(job).toMatchObject(failedAs('verify', /markers in README.md, src\/main.js/));
});

test.each([
  ['an older commit', 'git checkout -q main~', 'mine'],
  ['an older commit, and edits there', 'git checkout -q main~; echo > more', 'mine\nmore'],
  [
    'a branch of its own from an older commit',
    `git switch -qc side main~; echo > more; git add .; ${GIT} commit -qm More`,
    'mine\nmore',
  ],
])('nothing is taken back when the agent ends on %s', async (_, line, changed) => {
  const { script, repo } = workshop();
  repo.commit({ later: '' });
  const job = await script(`echo > mine; git add .; ${GIT} commit -qm Mine; ${line}`, true, {
    verify: 'ls mine later',
  });
  expect(job).toMatchObject({ result: 'done', warnings: [] });
  expect(repo.git('diff', '--name-only', 'main', job.work.branch)).toBe(changed);
});

test('if the branch that the agent ends on conflicts with its own, it resolves that', async () => {
  const { run, repo } = withOther();
  const job = await run([`@sh ${OURS}; git switch -q other`, '@next', '@write README.md Both'], { worktree: true });
  expect([job.result, parentsOf(repo, job.work.commit).length]).toEqual(['done', 2]);
  expect(repo.git('show', `${job.work.branch}:README.md`, 'other:README.md')).toBe('Both\nTheirs');
});

test.each([
  [`echo two > README.md; ${GIT} stash`, /being in git's stash: \w+\. /],
  ['git update-index --assume-unchanged README.md src/main.js; echo two > README.md', /skip-worktree: README.md\. /],
  ['git update-index --skip-worktree README.md; echo two > README.md', /skip-worktree: README.md\. /],
  ['git clone -q . vendor; git add -A', /repositories of their own: vendor\/\. /],
])('work that is not on the branch is named: %s', async (line, warning) => {
  const { script, repo } = workshop();
  repo.write({ 'README.md': "The user's own" });
  repo.git('stash');
  expect(await script(line, true, { verify: 'true' })).toMatchObject({
    result: 'done',
    warnings: [expect.stringMatching(warning)],
    patch: '',
  });
});

test('an edit that setup hides from git is not committed, and outlasts a check', async () => {
  const setup = 'git update-index --assume-unchanged README.md; echo local > README.md';
  const job = await workshop().script('true', { setup }, { verify: 'true' });
  expect([job.patch, readFileSync(join(job.folder, 'README.md'), 'utf8')]).toEqual(['', 'local\n']);
});

test('a branch that is reset to before its start is warned of', async () => {
  const { script, repo } = workshop();
  repo.commit({ later: '' });
  expect((await script('git reset -q --hard HEAD~')).warnings).toEqual([expect.stringMatching(/was rewritten/)]);
});

test.each([
  'git add -N a',
  'git branch -m renamed',
  'git update-ref -d "$(git symbolic-ref HEAD)"',
  'touch "$(git rev-parse --git-path "$(git symbolic-ref HEAD)").lock"',
  `${GIT} stash -u; git stash pop`,
])('the work is committed after: %s', async (line) => {
  const { script, repo } = workshop();
  const job = await script(`echo work > a; ${line}`);
  expect([job.result, job.warnings, repo.git('show', `${job.work.branch}:a`)]).toEqual(['done', [], 'work']);
});
