import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryFilters } from '../../../../src/runner/workspace/git/filters.ts';
import { Git } from '../../../../src/runner/workspace/git/git.ts';
import { failedAs, GIT, workshop } from '../../attempt/workshop.ts';

async function trust({ app, environment, setRoot }) {
  setRoot({ trustedFilters: repositoryFilters(await new Git(app, { environment }).config()) });
}

function encrypted() {
  const shop = workshop();
  shop.repo.git('crypt', 'init');
  shop.repo.commit({ '.gitattributes': '*.key filter=git-crypt\n', 'old.key': 'OLD SECRET\n' });
  return shop;
}

test.each([
  ['leaves', ''],
  [
    'commits itself',
    `; git config --rename-section filter.git-crypt off; git add new.key; ${GIT} commit -qm Key; git config --rename-section off filter.git-crypt`,
  ],
])('a secret that the agent %s goes nowhere until the owner trusts git-crypt, and then encrypted', async (_, more) => {
  const shop = encrypted();
  const { script, repo } = shop;
  const remote = shop.withRemote();
  const refused = await script(`echo NEW SECRET > new.key${more}`, { push: true });
  expect(refused).toMatchObject(failedAs('setup', /new.key the filter git-crypt.*root add .*app --trust-filters/));
  expect([repo.git('rev-list', `main..${refused.work.branch}`), repo.git('ls-remote', remote)]).toEqual(['', '']);

  await trust(shop);
  const job = await refused.followUp('grep "OLD SECRET" old.key && git status');
  expect(job).toMatchObject({ result: 'done', warnings: [], work: { pushed: true, diffstat: { files: 1 } } });
  expect(repo.git('log', '--all', '--patch', '--text') + job.patch).not.toContain('SECRET');
  repo.git('merge', job.work.branch);
  expect(readFileSync(join(repo.folder, 'new.key'), 'utf8')).toBe('NEW SECRET\n');
});

test('work that touches no filtered file is committed without trust', async () => {
  const job = await encrypted().script('touch old.key; echo > a');
  expect(job).toMatchObject({ result: 'done', warnings: [expect.stringMatching(/--trust-filters/)] });
  expect(job.work.diffstat.files).toBe(1);
});

test('nothing is committed past a filter that is not set up, or that fails', async () => {
  const { script, repo } = workshop();
  repo.commit({ '.gitattributes': 'a filter=absent\nb filter=broken\n' });
  repo.write({ '../user/.gitconfig': '[filter "broken"]\nclean = false\n' });
  expect(await script('echo > a')).toMatchObject(failedAs('setup', /filter absent.*not set up/));
  expect(await script('echo > b')).toMatchObject(failedAs('setup', /could not be committed.*broken/s));
});

test('trust is for the commands that were set when it was given', async () => {
  const shop = workshop();
  shop.repo.git('config', 'filter.up.clean', 'tr a-z A-Z');
  shop.repo.commit({ '.gitattributes': 'a filter=up\n' });
  await trust(shop);
  const job = await shop.script(`git config filter.up.clean 'echo ran >> ${shop.ledger}'; echo low > a`);
  expect([shop.repo.git('show', `${job.work.commit}:a`), shop.entries()]).toEqual(['LOW', []]);
});

test('a pushed branch has its Git LFS objects', async () => {
  const { script, repo, base, environment, withRemote } = workshop();
  const asOwner = (...args) => execFileSync('git', args, { cwd: base, env: environment, stdio: 'pipe' });
  asOwner('lfs', 'install', '--skip-repo');
  repo.commit({ '.gitattributes': '*.bin filter=lfs -text\n' });
  const remote = `file://${withRemote()}`;
  repo.git('remote', 'set-url', 'origin', remote);
  const job = await script('echo large > a.bin', { push: true });
  expect(job).toMatchObject({ warnings: [], work: { pushed: true, diffstat: { files: 1 } } });
  expect(job.patch).toContain('+oid sha256');
  asOwner('clone', '--branch', job.work.branch, remote, 'clone');
  expect(readFileSync(join(base, 'clone/a.bin'), 'utf8')).toBe('large\n');
});
