import { expect, test } from 'vitest';
import { allItems, removeItems } from '../../../../src/runner/workspace/prepared/items.ts';
import { addRoot } from '../../../../src/runner/workspace/roots.ts';
import { workshop } from '../../attempt/workshop.ts';

const INSTALL =
  'mkdir node_modules src/node_modules && cp lock node_modules/dep && ln -s ../node_modules/dep src/node_modules/link';

function withSetup(line = INSTALL, options = {}, variables = {}) {
  const shop = workshop(variables);
  const setup = `echo ran >> ${shop.ledger} && ${line}`;
  shop.repo.commit({ lock: 'one', 'src/package.json': '{}' });
  shop.setRoot({ setup, setupNeeds: ['lock', '*package.json'], ...options });
  /** With whether its setup ran. */
  async function job(...args) {
    const before = shop.entries().length;
    const ended = await shop.script(...args);
    await shop.owner.stock.settled();
    expect(ended.result, ended.error).toBe('done');
    return { ...ended, ran: shop.entries().length > before };
  }
  return { ...shop, setup, job };
}

test("a setup's result is reused until something that it needs changes, and no job's writes are in it", async () => {
  const { job, repo, home, setup } = withSetup();
  const spoil = 'cmp lock node_modules/dep && test -L src/node_modules/link && echo spoilt > node_modules/dep';
  expect(await job(spoil)).toMatchObject({ ran: true, warnings: [] });
  repo.commit({ 'README.md': 'Unrelated' });
  const second = await job(spoil);
  expect(second).toMatchObject({ ran: false, warnings: [], work: { diffstat: { files: 0 } } });
  expect(second.outputs).toContainEqual({ type: 'note', text: expect.stringContaining('was not run again') });
  await removeItems(home, ({ role }) => role === 'spare');
  expect((await job(spoil, { setup })).ran).toBe(false);

  for (const change of [{ lock: 'two' }, { 'src/package.json': '[]' }]) {
    repo.commit(change);
    expect([(await job(spoil)).ran, (await job(spoil)).ran]).toEqual([true, false]);
  }
  expect(allItems(home).map(({ role }) => role)).toEqual(['original', 'spare']);
});

test('it runs again for another line, a changed copy or variable, and a commit that has one of its paths', async () => {
  const { job, repo, setup, environment } = withSetup('mkdir -p node_modules && cp .env node_modules', {
    copy: ['.env'],
  });
  const check = 'cmp .env node_modules/.env';
  repo.write({ '.env': 'A=1', '.git/info/exclude': '.env' });
  await job(check);
  expect((await job(check, { setup: `${setup} && true` })).ran).toBe(true);
  repo.write({ '.env': 'A=2' });
  expect([(await job(check)).ran, (await job(check)).ran]).toEqual([true, false]);
  environment.NODE_ENV = 'production';
  expect((await job(check)).ran).toBe(true);
  repo.write({ 'node_modules/kept': '' });
  repo.git('add', '--force', 'node_modules');
  repo.commit({});
  expect((await job(check)).ran).toBe(true);
});

test("what a setup makes of an agent's commit is never kept", async () => {
  const { job, repo, home } = withSetup('mkdir node_modules && cp README.md node_modules');
  const { work } = await job('echo planted > README.md');
  await removeItems(home, () => true);
  await job('grep planted node_modules/README.md', { base: work.branch });
  expect(allItems(home)).toEqual([]);
  expect((await job('grep Hello node_modules/README.md')).ran).toBe(true);
  expect(repo.git('status', '--short')).toBe('');
});

test('where there is room for only one result, the new one takes the place of the old', async () => {
  const large = `${INSTALL} && head -c 700000 /dev/zero > node_modules/large`;
  const { job, repo, home } = withSetup(large, {}, { BIFROST_PREPARED_MB: '1' });
  await job('true');
  repo.commit({ lock: 'two' });
  expect(await job('true')).toMatchObject({ ran: true, warnings: [] });
  expect((await job('cmp lock node_modules/dep')).ran).toBe(false);
  expect(allItems(home).map(({ role }) => role)).toEqual(['original']);
});

test('a failed setup is not kept', async () => {
  const { script, home } = withSetup('mkdir node_modules && false');
  expect([(await script('true')).errorKind, allItems(home)]).toEqual(['setup', []]);
});

test.each([
  ['echo $PWD > node_modules', {}, /writes the worktree's path or the job's id into node_modules/],
  ['echo $BIFROST_JOB_ID > node_modules', {}, /writes the worktree's path/],
  ['ln -s /tmp node_modules', {}, /node_modules, a link to \/tmp/],
  ['touch node_modules; echo >> lock', {}, /it changes lock/],
  ['true', {}, /adds nothing/],
  [INSTALL, { setupNeeds: ['lokc'] }, /names "lokc", which is neither/],
])('the result of %s is not kept, and the job says why', async (line, options, why) => {
  const { job, home } = withSetup(line, options);
  expect((await job('true')).warnings).toContainEqual(expect.stringMatching(why));
  expect(allItems(home)).toEqual([]);
});

test('a setup may write a file of the commit again as it was', async () => {
  const { job } = withSetup(`${INSTALL} && cp node_modules/dep lock`);
  expect([(await job('true')).warnings, (await job('true')).ran]).toEqual([[], false]);
});

test('the needs go with the setup that they were named for', () => {
  const { home, app } = withSetup();
  const add = (options) => addRoot(home, app, app, options).setupNeeds;
  expect(add({ copy: ['.env'] })).toEqual(['lock', '*package.json']);
  expect(add({ setup: 'make' })).toBeUndefined();
  expect(() => add({ setup: '', setupNeeds: ['lock'] })).toThrow(/has none. Give --setup too/);
});
