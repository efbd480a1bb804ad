import { expect, test } from 'vitest';
import {
  call,
  coordinator,
  evictCoordinator,
  HOUR,
  JOBS,
  ok,
  pass,
  runSql,
  show,
  submit,
  useEmptyPlane,
} from '../plane.ts';
import {
  act,
  CHANGES,
  change,
  commitOn,
  idsOf,
  landingRunner,
  listed,
  makeChange,
  patchOf,
  worktreeJob,
} from './scripted-changes.ts';

useEmptyPlane();

const sight = (runner, job, sighting) =>
  runner.exchange({
    changes: { revision: null, sightings: [{ id: job.id, knownCommit: `commit-${job.id}`, ...sighting }] },
  });
const watchList = async (runner) => (await runner.exchange({ changes: { revision: null, sightings: [] } })).changes;

test('a worktree job with commits is a change, and its follow-ups belong to it', async () => {
  const runner = await landingRunner();
  const verification = { command: 'npm test', passed: true, rounds: 1, output: '' };
  const first = await makeChange(runner, { title: 'Add a cart', name: 'cart' }, { verification });
  expect(await change({ id: 'cart' })).toMatchObject({
    ...{ id: first.id, title: 'Add a cart', state: 'open', target: 'main', runnerName: 'laptop' },
    ...{ finished: true, verified: true, why: { code: 'open' } },
  });

  const second = await ok('POST', `${JOBS}/${first.id}/resume`, { prompt: 'More' });
  expect(await change(second)).toMatchObject({ id: first.id, activeJobId: second.id, why: { code: 'revising' } });
  expect((await act(first, 'land')).body.detail).toContain('is at work on it');
  await commitOn(runner, second);
  expect(await change(second)).toMatchObject({
    ...{ jobIds: [first.id, second.id], headJobId: second.id, commit: `commit-${second.id}` },
    ...{ activeJobId: null, verified: false },
  });
  expect(await ok('GET', `${CHANGES}/${first.id}/diff`)).toBe(patchOf('a.txt', second.id));
  expect(await listed()).toEqual([first.id]);
});

test('a job that committed nothing has no change, and says so', async () => {
  const runner = await landingRunner();
  const empty = await makeChange(runner, {}, { diffstat: { files: 0, insertions: 0, deletions: 0 } });
  expect(await listed('?state=all')).toEqual([]);
  expect((await act(empty, 'land')).body).toMatchObject({
    status: 404,
    detail: expect.stringContaining('committed nothing'),
  });
  expect((await act(await submit(), 'land')).body.detail).toContain('Only a job with a worktree');
});

test('a cancelled job becomes an unfinished change when its runner tells of its last commit', async () => {
  const runner = await landingRunner();
  const job = await worktreeJob();
  await runner.exchange();
  await ok('DELETE', `${JOBS}/${job.id}`);
  await commitOn(runner, job, { outcome: { result: 'handed_back' } });
  expect(await change(job)).toMatchObject({ state: 'open', finished: false, why: { code: 'unfinished' } });
});

test('branches of one name in two repositories are two changes, and in one repository one', async () => {
  const runner = await landingRunner();
  const jobs = [];
  for (const repository of ['/shop', '/blog', '/shop'])
    jobs.push(await makeChange(runner, {}, { branch: 'fix', repository }));
  expect((await ok('GET', CHANGES)).changes.map(({ jobIds }) => jobIds)).toEqual([
    [jobs[0].id, jobs[2].id],
    [jobs[1].id],
  ]);
});

test('jobs that a release without changes has run become changes, however many, and are otherwise left as they were', async () => {
  const runner = await landingRunner();
  const untold = { repository: undefined, target: undefined };
  const jobs = [];
  for (let count = 0; count < 52; count++) jobs.push(await makeChange(runner, {}, untold));
  const followUp = await ok('POST', `${JOBS}/${jobs[0].id}/resume`, { prompt: 'More' });
  await commitOn(runner, followUp, untold);
  const before = await show(followUp);
  await evictCoordinator();
  await runSql(['DELETE FROM changes'], ['UPDATE jobs SET change_id = NULL']);

  await pass(HOUR);
  await coordinator().tick();
  await pass(1000);
  expect(await listed()).toEqual(idsOf(jobs));
  expect(await change(followUp)).toMatchObject({ id: jobs[0].id, headJobId: followUp.id, target: null });
  expect(await show(followUp)).toEqual(before);
  await sight(runner, jobs[1], { target: 'trunk', repository: '/shop' });
  expect(await change(jobs[1])).toMatchObject({ target: 'trunk', repository: '/shop' });
});

test('the list and the report put parents first, and what conflicts or is unfinished last', async () => {
  const runner = await landingRunner();
  const failed = await makeChange(runner, {}, { outcome: { result: 'failed', error: 'No' } });
  const [left, right, clean] = [await makeChange(runner), await makeChange(runner), await makeChange(runner)];
  const child = await makeChange(runner, { after: right.id, inherit: ['branch'] });
  await sight(runner, left, { conflictsWith: [right.id] });
  await sight(runner, right, { conflictsWith: [left.id] });

  const order = idsOf([clean, right, child, left, failed]);
  expect(await listed()).toEqual(order);
  expect(idsOf((await ok('GET', '/api/report')).changes)).toEqual(order);
  expect((await change(child)).stackedOn).toEqual([right.id]);
  await act(right, 'discard');
  expect((await change(left)).conflictsWith).toEqual([]);
});

test("a change that began from another's branch is stacked on it, and has its target", async () => {
  const runner = await landingRunner();
  const parent = await makeChange(runner, {}, { branch: 'api', target: 'develop' });
  const child = await makeChange(runner, { payload: { worktree: { base: 'api' } } }, { target: 'api' });
  expect(await change(child)).toMatchObject({ stackedOn: [parent.id], target: 'develop' });
});

test('what a person does with plain git shows on the change, if its own runner has seen its latest commit', async () => {
  const [runner, other] = [await landingRunner(), await landingRunner('other', { slots: 0 })];
  const [merged, deleted, moved] = [await makeChange(runner), await makeChange(runner), await makeChange(runner)];
  await sight(other, merged, { mergedAt: 'abc' });
  await sight(runner, merged, { mergedAt: 'abc', knownCommit: 'an earlier one' });
  expect((await change(merged)).state).toBe('open');

  await sight(runner, merged, { mergedAt: 'abc' });
  await sight(runner, deleted, { isDeleted: true });
  const patch = patchOf('b.txt', 'by hand');
  await sight(runner, moved, { moved: { commit: 'mine', diffstat: { files: 2, insertions: 2, deletions: 0 }, patch } });
  expect(await listed()).toEqual([moved.id]);
  expect(await change(merged)).toMatchObject({ state: 'landed', landedCommit: 'abc' });
  expect(await listed('?state=Discarded')).toEqual([deleted.id]);
  expect(await change(moved)).toMatchObject({ commit: 'mine', diffstat: { files: 2 } });
  expect(await ok('GET', `${CHANGES}/${moved.id}/diff`)).toBe(patch);
});

test('a runner gets its list only when that has moved, and is asked to discard and restore until it has', async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner);
  const { revision } = await watchList(runner);
  expect((await runner.exchange({ changes: { revision, sightings: [] } })).changes).toBeUndefined();

  await runner.connect();
  expect((await act(job, 'discard')).body.state).toBe('discarded');
  await expect.poll(() => runner.pushes).toContainEqual({ type: 'push', changesHaveMoved: true });
  await evictCoordinator();
  const { changes } = await runner.exchange({ changes: { revision, sightings: [] } });
  expect(changes.changes).toMatchObject([{ id: job.id, state: 'discarded', isUnsettled: true }]);
  await sight(runner, job, { settled: 'discarded' });
  expect((await watchList(runner)).changes).toEqual([]);
  expect((await act(job, 'land')).body.detail).toContain('bifrost restore');

  await act(job, 'restore');
  // Its branch is still gone, which is no news.
  await sight(runner, job, { isDeleted: true });
  await sight(runner, job, { settled: 'open' });
  expect((await watchList(runner)).changes).toMatchObject([{ state: 'open', isUnsettled: false }]);

  await act(job, 'discard');
  await pass(31 * 24 * HOUR);
  expect((await act(job, 'restore')).body.detail).toContain(`git branch bifrost/${job.id} commit-${job.id}`);
});

test('one follow-up in the same session gets every unsent comment with its code', async () => {
  const runner = await landingRunner();
  const lines = Array.from({ length: 20 }, (_, place) => `line ${place + 1}`);
  const job = await makeChange(runner, {}, { outcome: { patch: patchOf('src/a b.ts', ...lines) } });
  expect((await act(job, 'revise')).body).toMatchObject({
    status: 400,
    detail: expect.stringContaining('no unsent comments'),
  });

  const once = { headers: { 'idempotency-key': 'one' } };
  const onLine = { path: './src/a b.ts', line: '10', body: 'Off by one' };
  expect((await act(job, 'comments', onLine, once)).status).toBe(201);
  await act(job, 'comments', onLine, once);
  await act(job, 'comments', { body: 'Add a test' });
  const { body: withdrawn } = await act(job, 'comments', { path: 'x', body: 'Never mind' });
  await ok('DELETE', `${CHANGES}/${job.id}/comments/${withdrawn.id}`);
  expect((await change(job)).unsentComments).toBe(2);

  const twice = { headers: { 'idempotency-key': 'two' } };
  const revise = (options) => act(job, 'revise', { prompt: 'Keep it small' }, options);
  const [first, repeated] = await Promise.all([revise(twice), revise(twice)]);
  const rival = await revise();
  expect([first.status, repeated.body.id, rival.status]).toEqual([201, first.body.id, 409]);
  expect(first.body.payload.resumeSessionId).toBe('session-1');
  expect(first.body.payload.prompt).toMatch(
    /^Keep it small\n\n.*1\. src\/a b\.ts:10\n\n {6}\+line 7\n.* {4}> \+line 10\n.*\+line 13\n\nOff by one\n\n2\. On the whole change\n\nAdd a test$/s,
  );
  const { comments, unsentComments } = await change(job);
  expect([unsentComments, ...comments.map(({ sentToJobId }) => sentToJobId)]).toEqual([
    0,
    first.body.id,
    first.body.id,
  ]);
  expect((await call('DELETE', `${CHANGES}/${job.id}/comments/${comments[0].id}`)).status).toBe(409);
});

test('files stay marked as seen until the mark is taken off', async () => {
  const job = await makeChange(await landingRunner());
  await act(job, 'seen', { jobId: job.id, files: { 'a.txt': 'v1', 'b.txt': 'v1' } });
  expect((await act(job, 'seen', { files: { 'b.txt': '' } })).body).toMatchObject({
    seenJobId: job.id,
    seenFiles: { 'a.txt': 'v1' },
  });
  expect((await change(job)).seenFiles).toEqual({ 'a.txt': 'v1' });
});

test("retention keeps an open change's jobs and its diff, and takes a closed change with them", async () => {
  const runner = await landingRunner();
  const [open, discarded] = [await makeChange(runner), await makeChange(runner)];
  await act(discarded, 'discard');
  await ok('PATCH', '/api/settings', { recordDays: 7 });
  await pass(32 * 24 * HOUR);
  expect(await listed('?state=all')).toEqual([open.id]);
  expect(await ok('GET', `${CHANGES}/${open.id}/diff`)).toBe(patchOf('a.txt', open.id));
});

test('retention keeps a discarded change while it can be restored, or an open one holds its work', async () => {
  const runner = await landingRunner();
  const [alone, parent] = [await makeChange(runner), await makeChange(runner)];
  const child = await makeChange(runner, { after: parent.id, inherit: ['branch'] });
  for (const job of [alone, parent]) await act(job, 'discard');
  await ok('PATCH', '/api/settings', { recordDays: 7 });
  await pass(10 * 24 * HOUR);
  expect(await listed('?state=discarded')).toEqual([parent.id, alone.id]);
  await pass(22 * 24 * HOUR);
  expect(await listed('?state=discarded')).toEqual([parent.id]);
  expect((await call('POST', `${CHANGES}/land`, { ids: [child.id] })).body.detail).toContain('which was discarded');
});

test('a change into which a person has merged the one on top of it can still land', async () => {
  const runner = await landingRunner();
  const parent = await makeChange(runner);
  const child = await makeChange(runner, { after: parent.id, inherit: ['branch'] });
  await sight(runner, parent, { stackedOn: [child.id] });
  expect(idsOf((await ok('POST', `${CHANGES}/land`, { all: true })).changes)).toEqual([parent.id, child.id]);
});

test('a revision takes up a job that failed', async () => {
  const job = await makeChange(await landingRunner(), {}, { outcome: { result: 'failed', error: 'No' } });
  const { body: revision } = await act(job, 'revise', { prompt: 'Finish it' });
  expect((await show(job)).successorId).toBe(revision.id);
});
