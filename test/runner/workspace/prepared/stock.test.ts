import { chmodSync, existsSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aboutFile, allItems, filesIn } from '../../../../src/runner/workspace/prepared/items.ts';
import { workshop } from '../../attempt/workshop.ts';

const packages = (folder) =>
  Object.fromEntries(Array.from({ length: 150 }, (_, number) => [`${folder}/dep/${number}.js`, 'old']));

function withPackages(variables = {}) {
  const shop = workshop(variables);
  shop.repo.write(packages('node_modules'));
  /** Resolves once the next spare is there. */
  async function job(line = 'true', copy = 'node_modules') {
    const ended = await shop.script(line, { copy });
    await shop.owner.stock.settled();
    expect(ended).toMatchObject({ result: 'done', warnings: [] });
    return ended;
  }
  return { ...shop, job, items: () => allItems(shop.home) };
}

const read = (...path) => readFileSync(join(...path), 'utf8');

test("a later job gets the spare, and nothing that a job writes reaches the checkout or another's copy", async () => {
  const { job, items, app, owner } = withPackages();
  const spoil =
    'test "$(cat node_modules/dep/1.js)" = old && echo >> node_modules/dep/1.js && rm node_modules/dep/2.js';
  await job(spoil);
  const [spare] = items();
  expect(items()).toMatchObject([{ role: 'spare', source: join(app, 'node_modules'), isReady: true }]);
  expect(owner.protectedPaths().some((path) => spare.path.startsWith(`${path}/`))).toBe(true);
  const { ino } = statSync(join(filesIn(spare.path), 'dep/1.js'));

  const atOnce = await Promise.all([job(spoil), job(spoil), job(spoil)]);
  const files = atOnce.map(({ folder }) => statSync(join(folder, 'node_modules/dep/1.js')));
  expect(files.filter((file) => file.ino === ino)).toHaveLength(1);
  expect(files.map(({ size, nlink }) => [size, nlink])).toEqual(Array(3).fill([4, 1]));
  expect([read(app, 'node_modules/dep/1.js'), read(app, 'node_modules/dep/2.js')]).toEqual(['old', 'old']);
  expect(items()).toHaveLength(1);
});

test('every change of the source is seen, even one that keeps the size and the time', async () => {
  const { job, app, items } = withPackages();
  const dep = (name) => join(app, 'node_modules/dep', name);
  const edit = (text) => {
    writeFileSync(dep('1.js'), text);
    utimesSync(dep('1.js'), 1000, 1000);
  };
  edit('old');
  await job();
  const changes = {
    'grep new 1.js': () => edit('new'),
    'test ! -e 2.js': () => rmSync(dep('2.js')),
    'test -x 3.js': () => chmodSync(dep('3.js'), 0o755),
    'test -e added.js': () => writeFileSync(dep('added.js'), ''),
  };
  for (const [check, change] of Object.entries(changes)) {
    change();
    await job(`cd node_modules/dep && ${check}`);
  }
  expect(items()).toHaveLength(1);
});

test("a spare leaves the branch's own files in the folder as they are", async () => {
  const { job, repo } = withPackages();
  repo.git('add', '--force', 'node_modules/dep/1.js');
  repo.git('commit', '--message', 'Vendor one');
  repo.write({ 'node_modules/dep/1.js': 'edited' });
  const check = 'grep old node_modules/dep/1.js && test -e node_modules/dep/2.js';
  for (const _ of ['copied', 'moved']) expect((await job(check)).work.diffstat.files).toBe(0);
});

test('the oldest spare makes way at the bound, and a small file or a bound of 0 gets none', async () => {
  const { job, items, repo, app } = withPackages({ BIFROST_PREPARED_MB: '1' });
  repo.write({ ...packages('vendor'), ...packages('huge/a'), ...packages('huge/b'), '.env': 'KEY=1' });
  for (const copy of ['node_modules', 'vendor', 'huge', '.env']) await job('true', copy);
  expect(items().map(({ source }) => source)).toEqual([join(app, 'vendor')]);

  const off = withPackages({ BIFROST_PREPARED_MB: '0' });
  await off.job();
  expect(off.items()).toEqual([]);
});

test('what is old, from before a restart of the system, or half made is not used, and is removed', async () => {
  const { job, items } = withPackages();
  const relabel = (changes) => (item) => {
    writeFileSync(aboutFile(item.path), JSON.stringify({ ...item, ...changes }));
    return item.path;
  };
  const abandon = ({ path }) => {
    renameSync(path, join(path, '../claimed~1-dead~1'));
    return join(path, '../claimed~1-dead~1');
  };
  await job();
  for (const spoil of [relabel({ madeAt: '2020-01-01T00:00:00Z' }), relabel({ boot: 'earlier' }), abandon]) {
    const [item] = items();
    rmSync(join(filesIn(item.path), 'dep/1.js'));
    const path = spoil(item);
    await job('test -e node_modules/dep/1.js');
    expect([existsSync(path), items().length]).toEqual([false, 1]);
  }
});
