import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitRepository } from '../../../fakes/git-repository.ts';
import { GIT, workshop } from '../../attempt/workshop.ts';

const LOCAL = ['-c', 'protocol.file.allow=always'];

function withSubmodule() {
  const shop = workshop();
  const [lib, deep] = ['lib', 'deep'].map((name) => gitRepository(join(shop.base, name), { [name]: 'one\n' }));
  for (const [outer, inner] of [
    [lib, deep],
    [shop.repo, lib],
  ]) {
    outer.git(...LOCAL, 'submodule', 'add', inner.folder, 'sub');
    outer.commit({});
  }
  return { ...shop, lib };
}

test('submodules are filled, from the checkout or else their URL, and change nothing', async () => {
  const { script } = withSubmodule();
  const job = await script('cat sub/lib sub/sub/deep && git submodule status | grep "^ "', true, { verify: 'true' });
  expect(job).toMatchObject({ result: 'done', warnings: [], work: { diffstat: { files: 0 } } });
});

test.each(['echo two > sub/lib', 'echo > sub/sub/new', `cd sub; echo two > lib; ${GIT} commit -qam Two`])(
  'work inside a submodule is named as not on the branch: %s',
  async (line) => {
    expect(await withSubmodule().script(line)).toMatchObject({
      warnings: [expect.stringMatching(/Not committed, being changes inside a submodule: sub\./)],
      work: { diffstat: { files: 0 } },
    });
  },
);

test("a submodule's newer commit is kept, whether the agent checks it out or merges a branch that has it", async () => {
  const { script, repo, lib } = withSubmodule();
  const newer = lib.commit({ lib: 'two\n' });
  const moved = await script(`cd sub && git fetch -q && git checkout -q ${newer}`);
  const merged = await script(`${GIT} merge ${moved.work.branch}; echo > a`, true, { verify: 'grep two sub/lib' });
  for (const { work, warnings } of [moved, merged]) {
    expect([repo.git('rev-parse', `${work.commit}:sub`), warnings]).toEqual([newer, []]);
  }
});

test('a submodule from a folder outside the roots is not fetched, and that is said', async () => {
  const { script, repo } = workshop();
  const outside = workshop().repo;
  repo.git(...LOCAL, 'submodule', 'add', outside.folder, 'sub');
  repo.commit({});
  repo.git('submodule', 'deinit', '--all');
  expect(await script('test ! -e sub/README.md')).toMatchObject({
    result: 'done',
    warnings: [expect.stringMatching(/sub could not be filled.*submodule update.*outside this runner's roots/s)],
  });
});

test('a setup may fill the submodules again, and an agent may add one', async () => {
  const { script, repo, lib } = withSubmodule();
  const submodule = `git ${LOCAL.join(' ')} submodule`;
  const job = await script(`${submodule} add ${lib.folder} second`, {
    setup: `${submodule} update --init --recursive`,
  });
  expect(job).toMatchObject({ result: 'done', warnings: [] });
  expect(repo.git('diff', '--name-only', 'main', job.work.branch)).toBe('.gitmodules\nsecond');
});
