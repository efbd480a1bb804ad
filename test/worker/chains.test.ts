import { expect, test } from 'vitest';
import {
  call,
  evictCoordinator,
  HOUR,
  inMs,
  JOBS,
  ok,
  pass,
  patch,
  session,
  show,
  statusOf,
  submit,
  useEmptyPlane,
  why,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();

const list = async (...jobs) => (await ok('POST', JOBS, jobs.map(session))).jobs;

test('a job stays scheduled until all that it comes after is done', async () => {
  const [first, second] = [await submit(), await submit()];
  const last = await submit({ after: [first.id, second.id.slice(0, 8)] });
  expect(last).toMatchObject({ status: 'scheduled', after: [first.id, second.id] });
  const runner = await ScriptedRunner.started();
  await runner.finish(first);
  expect(await why(last)).toMatchObject({
    code: 'dependency',
    summary: expect.stringContaining(second.id.slice(0, 8)),
  });
  await evictCoordinator();
  expect((await runner.finish(second)).start).toMatchObject([{ jobId: last.id }]);
  expect(await submit({ after: first.id })).toMatchObject({ status: 'pending' });
});

test('a job with a time waits for both that and its chain', async () => {
  const [first, early, late] = await list(
    { name: 'a' },
    { after: ['a'], scheduledAt: inMs(HOUR) },
    { after: ['a'], scheduledAt: inMs(3 * HOUR) },
  );
  await pass(2 * HOUR);
  expect(await statusOf(early)).toBe('scheduled');
  await (await ScriptedRunner.started()).finish(first);
  expect([await statusOf(early), await statusOf(late)]).toEqual(['running', 'scheduled']);
  await pass(HOUR);
  expect(await statusOf(late)).toBe('pending');
});

test('a failure runs down a chain of 1,000, and fails a job that joins it later', async () => {
  const jobs = await list(
    ...Array.from({ length: 1000 }, (_, n) => ({ name: `n${n}`, after: n > 0 ? [`n${n - 1}`] : undefined })),
  );
  await evictCoordinator();
  await patch(jobs[0], { status: 'failed' });
  expect(await show(jobs[999])).toMatchObject({ status: 'failed', errorKind: 'dependency' });
  expect(await submit({ after: [jobs[5].id] })).toMatchObject({ status: 'failed', errorKind: 'dependency' });
});

test('a cancelled job fails those after it, and retrying both in order mends the chain', async () => {
  const [first, second] = await list({ name: 'a' }, { after: ['a'], inherit: ['output'] });
  await ok('DELETE', `/jobs/${first.id}`);
  expect((await show(second)).error).toContain(
    `bifrost retry ${first.id.slice(0, 8)} && bifrost retry ${second.id.slice(0, 8)}`,
  );
  expect((await call('POST', `${JOBS}/${second.id}/resume`)).body.code).toBe('not_resumable');
  const [firstAgain, secondAgain] = [
    await ok('POST', `${JOBS}/${first.id}/retry`),
    await ok('POST', `${JOBS}/${second.id}/retry`),
  ];
  expect(secondAgain).toMatchObject({ status: 'scheduled', after: [firstAgain.id] });
  const { start } = await (await ScriptedRunner.started()).finish(firstAgain, { chunks: [text(1, 'The plan')] });
  expect(start).toMatchObject([{ jobId: secondAgain.id, inputs: [{ output: 'The plan' }] }]);
});

test('a job of a chain that is done can be followed up, though it left no session', async () => {
  const [first, second] = await list({ name: 'a' }, { after: ['a'] });
  const runner = await ScriptedRunner.started();
  await runner.finish(first);
  await runner.finish(second);
  expect(await ok('POST', `${JOBS}/${second.id}/resume`, { prompt: 'More' })).toMatchObject({ parentId: second.id });
});

test('a job inherits the closing message and the branch, and follows an unpushed branch to its machine', async () => {
  const worktree = { payload: { worktree: true } };
  const [first, second] = await list(
    { name: 'a', ...worktree },
    { after: ['a'], inherit: ['output', 'branch'], ...worktree },
  );
  const runner = await ScriptedRunner.started();
  const work = { branch: 'bifrost/a', commit: 'abc', pushed: false };
  const { start } = await runner.report(first, {
    work,
    chunks: [text(1, 'Thinking. Fixed.')],
    outcome: { result: 'done', lastMessage: 'Fixed.', patch: '+1\n' },
  });
  expect(start[0].inputs).toEqual([{ jobId: first.id, title: 'Fix it', output: 'Fixed.', ...work }]);
  expect([await show(first), await show(second)]).toMatchObject([work, { runner: 'laptop' }]);
  expect(await ok('GET', `${JOBS}/${first.id}/diff`)).toBe('+1\n');
  expect((await call('GET', `${JOBS}/${second.id}/diff`)).body.detail).toContain('not been committed yet');
});

test.each([
  [
    'makes a cycle, so none of these could start: a → b → a.',
    [
      { name: 'a', after: ['b'] },
      { name: 'b', after: ['a'] },
    ],
  ],
  ['"a" is the job itself', [{ name: 'a', after: ['a'] }]],
  ['[1].name is "a", which an earlier job', [{ name: 'a' }, { name: 'a' }]],
  [
    '[1].after has "biuld", which is neither a job\'s id nor a name in this list. Did you mean "build"?',
    [{ name: 'build' }, { after: ['biuld'] }],
  ],
])('a list is refused whole with: %s', async (detail, jobs) => {
  expect(await call('POST', JOBS, jobs.map(session))).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining(detail) },
  });
  expect((await ok('GET', JOBS)).jobs).toEqual([]);
});

test("a misspelt name in a list is not taken for the start of a job's id", async () => {
  const { id } = await submit();
  expect((await call('POST', JOBS, [session({ name: 'build' }), session({ after: [id.slice(0, 3)] })])).status).toBe(
    400,
  );
});

test('a job that has a name of its own can come after another by name', async () => {
  const schema = await submit({ name: 'schema' });
  expect(await submit({ name: 'docs', after: 'schema' })).toMatchObject({ after: [schema.id] });
});
