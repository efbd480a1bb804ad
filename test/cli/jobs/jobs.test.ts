// The commands that look at a job or act on one.
import { expect, test } from 'vitest';
import { expectError, sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, start, up, agents } = sandboxWithUp();

const submit = (prompt, more) => up.client.jobs.submit({ type: 'session', payload: { prompt }, ...more });
const finished = async (prompt, more) => up.client.jobs.wait((await submit(prompt, more)).id);
const scheduled = (title) => submit('Later', { title, scheduledAt: '2099-01-01T00:00:00Z' });

test('list filters, pages, and reads every page with --all', async () => {
  for (const title of ['paged 1', 'paged 2', 'paged 3']) await scheduled(title);
  const filter = ['list', '--status', 'Scheduled,pending', '--search', 'paged', '--limit', '2'];
  const { stdout, stderr } = await bifrost(filter);
  expect(stdout).toMatch(
    /^ID +STATUS +BACKEND +RUNNER +CREATED +NOTE +TITLE\n\w{8} +scheduled .* ago +in \d+y.* +paged 3\n.*paged 2\n$/,
  );

  const [, cursor] = /--cursor (\d+)/.exec(stderr);
  expect(await json([...filter, '--cursor', cursor])).toMatchObject({ jobs: [{ title: 'paged 1' }], nextCursor: null });
  expect((await json([...filter, '--all', '--order', 'asc'])).jobs.map(({ title }) => title.at(-1))).toEqual([
    '1',
    '2',
    '3',
  ]);
  expectError(await bifrost(['list', '--status', 'runing']), 2, /^error: --status .*Did you mean "running"\?/);
});

test("a person's name shows in the list, the history and the usage, and --mine keeps to their jobs", async () => {
  const asAda = { env: { BIFROST_TOKEN: (await up.client.tokens.create({ role: 'client', name: 'ada' })).token } };
  const job = await json(['submit', 'Hers', '--backend', 'claude'], asAda);
  await up.client.jobs.wait(job.id);
  await scheduled('Not hers');
  const printed = async (...args) => (await bifrost(args, asAda)).stdout;
  expect(await printed('list', '--mine')).toMatch(/^ID .* BY +TITLE\n.* ada +Hers\n$/);
  expect(await printed('show', job.id, '--events')).toMatch(/Created by:? +ada\n.*prompt:? +Hers \(by ada\)/s);
  expect(await printed('usage', '--by', 'person')).toMatch(/^PERSON .*\nada .*\$0\.\d\d\n/s);
});

test("a run's id in a command for jobs leads to the run", async () => {
  const { runId } = await up.client.runs.create({ processId: 'elsewhere', entry: '/elsewhere/process.js' });
  const id = runId.slice(0, 8);
  for (const args of [
    ['show', id],
    ['answer', id, '--allow'],
    ['cancel', id],
  ])
    expectError(await bifrost(args), 1, `bifrost run:status ${id}`);
  expectError(await bifrost(['show', 'zzzz']), 1, 'No job has the id "zzzz"');
  await up.client.runs.cancel(runId);
});

test('show, logs and why take a prefix of the id', async () => {
  const job = await finished('@run make\n@say The answer');
  const prefix = job.id.slice(0, 7);
  expect((await bifrost(['show', prefix, '--events'])).stdout).toMatch(
    /Status +done.*laptop.*\n\nThe answer\n.*completion/s,
  );
  expect(await json(['show', prefix])).toEqual(job);
  expect((await json(['why', prefix])).code).toBe('done');

  const log = await up.client.jobs.log(job.id);
  expect(log).toContain('[Bash] make');
  expect((await bifrost(['logs', prefix])).stdout.trimEnd()).toBe(log.trimEnd());
  expect((await bifrost(['logs', '-f', prefix])).stdout.trimEnd()).toBe(log.trimEnd());
  const events = (await bifrost(['logs', '-f', prefix, '--json'])).stdout.trim().split('\n').map(JSON.parse);
  expect(events.at(-1)).toEqual({ event: 'end', data: job });
});

test.each(['show', 'logs', 'why', 'cancel', 'fail', 'resume', 'retry'])(
  '%s names an id that no job has',
  async (command) => {
    expectError(await bifrost([command, 'zzzzzz']), 1, 'zzzzzz');
  },
);

test("no command lets a job's text drive the terminal", async () => {
  const hostile = 'evil\x1b]0;owned\x07\x1b[2J\x9b2J\b';
  const { id } = await finished(`@say ${hostile}\n@fail ${hostile}`, { title: hostile });
  for (const args of [
    ['list'],
    ['show', id, '--events'],
    ['show', id, '--json'],
    ['logs', id],
    ['logs', '-f', id],
    ['why', id],
  ]) {
    const { stdout, stderr } = await bifrost(args);
    expect(stdout).toContain('evil');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

test.each([
  [['cancel'], { status: 'cancelled' }],
  [['fail', 'Wrong', 'branch'], { status: 'failed', errorKind: 'operator', error: 'Wrong branch' }],
])('%j stops the agent, and ends a viewer with 1', async ([command, ...reason], record) => {
  const { id } = await submit('@say Started\n@hang');
  const viewer = start(['logs', '-f', id]);
  await viewer.printed('Started');

  expect(await json([command, id, ...reason])).toMatchObject(record);
  expect((await viewer.exited).exitCode).toBe(1);
  await expect.poll(agents.alive).toEqual([]);
});

test('a finished job cannot be cancelled', async () => {
  expectError(await bifrost(['cancel', (await finished('Quick')).id]), 1, 'done');
});

test('resume follows up in the same session', async () => {
  const first = await finished('Remember this');
  const next = await json(['resume', first.id, '-', '--follow'], { stdin: 'And now?\n' });
  expect(next).toMatchObject({ parentId: first.id, status: 'done', output: expect.stringContaining('turns: 1') });
});

test('resume retries a rate-limited job now, and runners release lifts a hold', async () => {
  const { id } = await submit('@say One\n@limit 3600\n@say Two');
  await expect.poll(async () => (await up.client.jobs.get(id)).status).toBe('rate_limited');
  expect((await bifrost(['show', id])).stdout).toMatch(/Status +rate_limited\nWhy +\S/);
  expect((await bifrost(['runners'])).stdout).toContain('bifrost runners release laptop --backend claude');

  expect((await json(['runners', 'release', 'laptop', '--backend', 'claude'])).holds).toEqual([]);
  expect(await json(['resume', id, '--follow'])).toMatchObject({ id, status: 'done' });
});

test('cancel and retry take several jobs, by id or name, and go on past one that is refused', async () => {
  const [first, named] = [
    await scheduled('First'),
    await submit('Go', { name: 'flaky', scheduledAt: '2099-01-01T00:00Z' }),
  ];
  const { exitCode, stdout, stderr } = await bifrost(['cancel', first.id, 'zzzz', 'flaky']);
  expect({ exitCode, stdout, stderr }).toEqual({
    exitCode: 1,
    stdout: expect.stringMatching(/^Cancelled \w+: First\nCancelled \w+: Go\n$/),
    stderr: expect.stringMatching(/^error: .*zzzz.*\n$/),
  });
  const { jobs } = await json(['retry', first.id, 'flaky', '--follow']);
  expect(jobs).toMatchObject([{ parentId: first.id }, { parentId: named.id, name: 'flaky', status: 'done' }]);
  expect((await json(['show', 'flaky'])).id).toBe(jobs[1].id);
});

test('retry --failed queues each failure once, and a chain in its order', async () => {
  const since = new Date().toISOString();
  const shell = (command, more) => ({
    type: 'workflow',
    payload: { backend: 'shell', command, project: 'scratch' },
    ...more,
  });
  const [, second] = await up.client.jobs.submitAll([
    shell('test -e mended || { touch mended; false; }', { name: 'mend' }),
    shell('true', { after: 'mend' }),
  ]);
  await up.client.jobs.wait(second.id);
  const { jobs } = await json(['retry', '--failed', '--since', since, '--follow']);
  expect(jobs).toMatchObject([{ status: 'done' }, { status: 'done', after: [jobs[0].id] }]);
  expect(await json(['retry', '--failed', '--since', since])).toEqual({ jobs: [] });
});

test('a new default model says that queued jobs keep theirs', async () => {
  await scheduled('Queued');
  expect((await bifrost(['settings', 'set', 'models.codex', 'gpt-5'])).stderr).toMatch(
    /leaves \d+ queued jobs? as before/,
  );
});

test('edit changes a job that waits, and refuses one that has started', async () => {
  const { id } = await scheduled('Edited');
  const { stdout } = await bifrost(['edit', id.slice(0, 8), '@say', 'Other', 'words', '--at', '2098-05-01 10:00']);
  expect(stdout).toMatch(/^Edited \w{8}: Edited\nNot before .*2098/);
  expectError(await bifrost(['edit', id]), 2, 'Nothing to change');
  expectError(await bifrost(['edit', id, '--priority', 'high']), 2, '--priority must be a whole number');
  expect(await json(['edit', id, '--priority', '5', '--at', 'now'])).toMatchObject({ priority: 5, scheduledAt: null });
  expect((await up.client.jobs.wait(id)).lastMessage).toContain('Other words');
  expectError(await bifrost(['edit', id, 'Too late']), 1, 'only a job that has not started can be edited');
});

test('retry takes a chain in any order, and a job that is named twice once', async () => {
  const first = await submit('Go', { name: 'base', scheduledAt: '2099-01-01T00:00Z' });
  const second = await submit('Go on', { after: first.id });
  await up.client.jobs.cancel(first.id);
  const { jobs } = await json(['retry', second.id, 'base', first.id, '--follow']);
  expect(jobs).toMatchObject([{ parentId: first.id }, { parentId: second.id, after: [jobs[0].id], status: 'done' }]);
});

test("a second job's id or name is not taken for the first one's text", async () => {
  const [ended, waiting] = [await finished('Go', { name: 'tidy' }), await scheduled('Kept')];
  expectError(await bifrost(['resume', ended.id, waiting.id.slice(0, 8)]), 2, 'takes one job');
  expectError(await bifrost(['edit', waiting.id, 'tidy', '--priority', '5']), 2, 'takes one job');
  expectError(await bifrost(['fail', waiting.id, ended.id]), 2, 'takes one job');
  expect(await json(['resume', ended.id, 'tidy', 'up', '--permissions', 'Read'])).toMatchObject({
    payload: { prompt: 'tidy up', permissions: 'read' },
  });
});
