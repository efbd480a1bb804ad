import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { expectError, sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, up, folder, newFolder } = sandboxWithUp();

test("add takes this machine's zone and folder, and prints the next times that it understood", async () => {
  const args = ['schedule', 'add', 'night', '30 2 29 feb *', 'Update the dependencies', '--model', 'sonnet'];
  const { stdout } = await bifrost(args, { env: { TZ: 'Asia/Tokyo' } });
  expect(stdout).toContain('30 2 29 feb * (Asia/Tokyo)');
  expect(stdout.match(/29 Feb \d{4} 02:30 GMT\+9/g)).toHaveLength(3);
  expect((await up.client.schedules.get('night')).job).toEqual({
    type: 'session',
    payload: { prompt: 'Update the dependencies', model: 'sonnet', cwd: folder },
  });
});

test('change keeps what it is not told to change, wherever it is run', async () => {
  await bifrost(['schedule', 'add', 'tests', '@yearly', '--backend', 'shell', 'npm test', '--zone', 'utc', '--paused']);
  const changed = await json(['schedule', 'change', 'tests', 'npm run lint', '--priority', '3', '--missed', 'skip'], {
    cwd: newFolder('elsewhere'),
  });
  expect(changed).toMatchObject({ cron: '@yearly', timeZone: 'UTC', missed: 'skip', paused: true });
  expect(changed.job).toEqual({
    type: 'workflow',
    priority: 3,
    payload: { command: 'npm run lint', backend: 'shell', cwd: folder },
  });
});

test.each([
  [['--topic', 'Old'], ['New'], { prompt: 'New' }],
  [['--type', 'workflow', '/old'], ['New'], { prompt: 'New' }],
  [['--type', 'workflow', 'Old'], ['/new'], { command: '/new' }],
  [['--backend', 'shell', 'ls'], ['--backend', 'codex', 'New'], { backend: 'codex', prompt: 'New' }],
  [['--command', '/review', 'Old'], ['New'], { command: '/review', prompt: 'New' }],
])('a schedule added with %j and changed with %j has only its new task', async (added, changed, payload) => {
  const { id } = await json(['schedule', 'add', `told-${randomUUID()}`, '@yearly', ...added]);
  expect((await json(['schedule', 'change', id, ...changed])).job.payload).toEqual({ ...payload, cwd: folder });
});

test('change --without takes flags off the job, and adds none that it never had', async () => {
  const flags = ['--push', '--base', 'main', '--verify', 'npm test', '--paused'];
  const { stdout } = await bifrost(['schedule', 'add', 'deps', '@yearly', 'Update', ...flags]);
  expect(stdout).toMatch(/Worktree +yes\nVerify +npm test\n/);
  const without = async (names) => (await json(['schedule', 'change', 'deps', '--without', names])).job.payload;
  expect(await without('Verify, push')).toEqual({ prompt: 'Update', cwd: folder, worktree: { base: 'main' } });
  expect(await without('worktree,base,verify-rounds')).toEqual({ prompt: 'Update', cwd: folder });
  expectError(await bifrost(['schedule', 'change', 'deps', '--without', 'verfy']), 2, 'Did you mean "verify"?');
});

test('a schedule whose job no runner could take is warned of, when it is added or changed', async () => {
  const cwd = newFolder('far');
  const warning = `warning: No runner allows ${cwd}.`;
  expect((await bifrost(['schedule', 'add', 'far', '@yearly', 'Go'], { cwd })).stderr).toContain(warning);
  expect((await bifrost(['schedule', 'change', 'far', '--scratch'])).stderr).toBe('');
  expect((await bifrost(['schedule', 'change', 'far', '--cwd', cwd])).stderr).toContain(warning);
  expect((await bifrost(['schedule', 'show', 'far'])).stderr).toContain(warning);
  expect((await bifrost(['schedule', 'list'])).stdout).toContain(`far: No runner allows ${cwd}.`);
});

test('a runner does the job of each tick, until the schedule is paused', async () => {
  const { id } = await json(['schedule', 'add', 'often', '*/2 * * * * *', '--backend', 'shell', 'echo tick']);
  const done = async () =>
    (await up.client.jobs.page({ status: ['done'] })).jobs.filter((job) => job.scheduleId === id);
  await expect.poll(async () => (await done()).length).toBeGreaterThanOrEqual(2);
  expect((await bifrost(['schedule', 'pause', 'often'])).stdout).toMatch(/Paused\..*History .*Created job/s);
  expect((await bifrost(['schedule'])).stdout).toMatch(/often .* paused .* echo tick/);
  expect(await bifrost(['schedule', 'run', 'often', '--follow'])).toMatchObject({ exitCode: 0, stdout: 'tick\n' });
  await bifrost(['schedule', 'remove', 'often']);
  expectError(await bifrost(['schedule', 'show', 'often']), 1, 'No schedule has the name or id "often"');
});

test.each([
  [['0 0 30 2 *', 'Go'], 'never fires'],
  [['0', '22', 'README.md', 'Go'], 'five fields'],
  [['@daily'], 'The prompt is missing'],
  [['@daily', 'Go', '--timeout', 'soon'], 'error: --timeout must be'],
])('add %j is refused with the cause', async (args, cause) => {
  expectError(await bifrost(['schedule', 'add', 'bad', ...args]), 2, cause);
});
