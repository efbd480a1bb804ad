import { expect, test } from 'vitest';
import { call, evictCoordinator, JOBS, ok, runSql, show, useEmptyPlane } from '../plane.ts';
import {
  act,
  answerLanding,
  CHANGES,
  change,
  commitOn,
  errand,
  idsOf,
  landingRunner,
  listed,
  makeChange,
  worktreeJob,
} from './scripted-changes.ts';

useEmptyPlane();

const CONFLICT = { result: 'conflict', message: 'These files conflict: a.txt' };
const usage = (costUsd) => ({ inputTokens: 1, outputTokens: 1, cachedTokens: 0, costUsd });

test('changes that are asked for one by one land as one batch, and those that come meanwhile as the next', async () => {
  const runner = await landingRunner();
  const jobs = [];
  for (let count = 0; count < 5; count++)
    jobs.push(await makeChange(runner, { payload: { verify: 'npm test', worktree: { setup: 'npm ci' } } }));
  for (const job of jobs.slice(0, 3)) expect((await act(job, 'land', { method: 'Squash' })).status).toBe(202);
  expect((await change(jobs[0])).why.code).toBe('queued');
  const first = await errand(runner, 'landing');
  expect(idsOf(first.entries)).toEqual(idsOf(jobs.slice(0, 3)));
  expect(first.entries[0]).toMatchObject({ method: 'squash', setup: 'npm ci', checks: [{ command: 'npm test' }] });
  expect(idsOf(first.unlanded)).toEqual(idsOf([jobs[4], jobs[3]]));
  expect((await change(jobs[0])).why.code).toBe('landing');

  for (const job of jobs) await act(job, 'land');
  await evictCoordinator();
  expect((await answerLanding(runner)).id).toBe(first.id);
  expect(idsOf((await answerLanding(runner)).entries)).toEqual(idsOf(jobs.slice(3)));
  expect(await listed()).toEqual([]);
  expect(await change(jobs[0])).toMatchObject({
    state: 'landed',
    landedCommit: 'tip',
    verified: true,
    landingJobId: first.id,
  });
});

test('a sandboxed change is mended in the sandbox, though its last job had none', async () => {
  const runner = await landingRunner();
  runner.profile.capabilities.push('sandbox');
  const first = await makeChange(runner, { payload: { sandbox: true } });
  await makeChange(runner, {}, { branch: `bifrost/${first.id}` });
  expect((await act(first, 'land')).status).toBe(202);
  await answerLanding(runner, { [first.id]: CONFLICT });
  expect((await errand(runner, 'mending')).payload.sandbox).toBe(true);
});

test('each target has a queue of its own', async () => {
  const runner = await landingRunner();
  await act(await makeChange(runner), 'land');
  await act(await makeChange(runner), 'land', { into: 'release' });
  await errand(runner, 'landing');
  expect([...runner.held.values()].map((held) => held.errand.landing.target)).toEqual(['main', 'release']);
});

test('a landing needs no shell backend, but waits for a runner that can land, and says so', async () => {
  const runner = await landingRunner('laptop', {
    backends: ['claude'],
    capabilities: ['session', 'workflow', 'worktree'],
  });
  const job = await makeChange(runner);
  await act(job, 'land');
  expect(await errand(runner, 'landing')).toBeUndefined();
  expect((await change(job)).why).toMatchObject({ code: 'no_capability', fix: expect.stringContaining('Upgrade') });
  runner.profile.capabilities.push('landing');
  await answerLanding(runner);
  expect((await change(job)).state).toBe('landed');
});

test('no change brings the work of an unlanded or discarded one unsaid', async () => {
  const runner = await landingRunner();
  const parent = await makeChange(runner, { title: 'The API' });
  const child = await makeChange(runner, { after: parent.id, inherit: ['branch'] });
  const failed = await makeChange(runner, {}, { outcome: { result: 'failed', error: 'No' } });
  expect((await call('POST', `${CHANGES}/land`, { ids: [child.id] })).body).toMatchObject({
    status: 409,
    detail: expect.stringContaining('(The API), which has not landed'),
  });

  await act(parent, 'discard');
  const { changes, leftOut } = await ok('POST', `${CHANGES}/land`, { all: true });
  expect(changes).toEqual([]);
  expect(leftOut).toMatchObject([
    { id: child.id, reason: expect.stringContaining('which was discarded') },
    { id: failed.id, reason: expect.stringContaining('did not get done') },
  ]);

  await act(parent, 'restore');
  const both = await ok('POST', `${CHANGES}/land`, { ids: [child.id.slice(0, 8), parent.id] });
  expect(idsOf(both.changes)).toEqual([parent.id, child.id]);
  await answerLanding(runner, {
    [parent.id]: { result: 'blocked', message: 'Commit a.txt first.' },
    [child.id]: { result: 'deferred' },
  });
  expect(await change(parent)).toMatchObject({ state: 'open', errorKind: 'blocked', error: 'Commit a.txt first.' });
  expect(await change(child)).toMatchObject({
    state: 'open',
    errorKind: 'blocked',
    error: expect.stringContaining('has not landed'),
  });
});

test('a stack that is asked for one by one lands in order, and its top alone is blocked with a command for all of it', async () => {
  const runner = await landingRunner();
  const stack = [await makeChange(runner)];
  while (stack.length < 3) stack.push(await makeChange(runner, { after: idsOf(stack), inherit: ['branch'] }));
  expect((await act(stack[2], 'land')).status).toBe(202);
  expect(await errand(runner, 'landing')).toBeUndefined();
  expect(await change(stack[2])).toMatchObject({
    state: 'open',
    errorKind: 'blocked',
    error: expect.stringContaining(`bifrost land ${stack.map(({ id }) => id.slice(0, 8)).join(' ')}`),
  });
  for (const job of stack.toReversed()) await act(job, 'land');
  expect(idsOf((await answerLanding(runner)).entries)).toEqual(idsOf(stack));
});

test("a conflict goes back to the change's agent, and its child waits for that", async () => {
  const runner = await landingRunner();
  const parent = await makeChange(runner);
  const child = await makeChange(runner, { after: parent.id, inherit: ['branch'] });
  await ok('POST', `${CHANGES}/land`, { all: true });
  await answerLanding(runner, { [parent.id]: CONFLICT, [child.id]: { result: 'deferred' } });

  const mending = await errand(runner, 'mending');
  expect(mending).toMatchObject({ target: 'main', sessionId: 'session-1', work: { branch: `bifrost/${parent.id}` } });
  expect(mending.payload.prompt).toContain('These files conflict: a.txt');
  expect([(await change(parent)).why.code, (await change(child)).why.code]).toEqual(['mending', 'stacked']);
  expect(await errand(runner, 'landing')).toBeUndefined();

  await commitOn(runner, mending);
  const { entries } = await answerLanding(runner);
  expect(entries[1].parents).toEqual([{ id: parent.id, commit: `commit-${mending.id}` }]);
  expect(await change(parent)).toMatchObject({
    state: 'landed',
    reviewedJobId: parent.id,
    headJobId: mending.id,
    summaryJobId: parent.id,
  });
  const { counts, branches, finished } = await ok('GET', '/api/report');
  expect([counts.done, idsOf(branches), finished]).toEqual([2, [parent.id, child.id], []]);
});

test("a change that fails another's check must pass that too, in a bounded number of rounds", async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner, { payload: { verify: { command: 'own', rounds: 2 } } });
  const failure = {
    [job.id]: { result: 'verify', message: '1 failing', check: { command: 'theirs', timeoutSeconds: 5 } },
  };
  await act(job, 'land');
  for (const commands of [['own'], ['own', 'theirs']]) {
    expect((await answerLanding(runner, failure)).entries[0].checks.map(({ command }) => command)).toEqual(commands);
    await commitOn(runner, await errand(runner, 'mending'));
  }
  await answerLanding(runner, failure);
  expect(await change(job)).toMatchObject({
    state: 'open',
    errorKind: 'verify',
    error: expect.stringMatching(/1 failing\nIts agent has had 2 rounds/),
  });
});

test("mendings share their job's budget", async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner, { payload: { budget: { costUsd: 5 } } }, { outcome: { usage: usage(3) } });
  await act(job, 'land');
  await answerLanding(runner, { [job.id]: CONFLICT });
  const mending = await errand(runner, 'mending');
  expect(mending.budget.costUsd).toBe(2);
  await commitOn(runner, mending, { outcome: { usage: usage(2) } });
  await answerLanding(runner, { [job.id]: CONFLICT });
  expect((await change(job)).error).toContain('has spent $5 of the $5 allowed');
});

test('with no agent, or one that fails, the change is open again with the files and the cause, and a person is told', async () => {
  await ok('POST', '/api/notifications', { name: 'phone', url: 'http://127.0.0.1:9/', events: ['failed'] });
  await runSql(['UPDATE targets SET wait_until = 1e15']);
  await evictCoordinator();
  const runner = await landingRunner();
  const [script, agents] = [await makeChange(runner, { payload: { backend: 'shell' } }), await makeChange(runner)];
  await ok('POST', `${CHANGES}/land`, { all: true });
  await answerLanding(runner, { [script.id]: CONFLICT, [agents.id]: CONFLICT });
  const mending = await errand(runner, 'mending');
  await runner.failWith(mending, 'timeout');

  expect(await change(script)).toMatchObject({
    state: 'open',
    errorKind: 'conflict',
    error: expect.stringMatching(/a\.txt\nIt has no agent/),
  });
  expect(await change(agents)).toMatchObject({
    state: 'open',
    finished: true,
    errorKind: 'conflict',
    error: expect.stringMatching(/a\.txt\n.*timeout met.*\n.*bifrost revise \w{8} "HOW"$/),
  });
  expect((await call('POST', `${JOBS}/${mending.id}/retry`)).body.detail).toContain('bifrost land');
  const [rows] = await runSql(["SELECT notification->>'$.data.changes[0].id' AS id FROM outbox ORDER BY seq"]);
  expect(idsOf(rows)).toEqual([script.id, agents.id]);
});

test("cancelling one change's landing queues the others again, and what had landed by then counts", async () => {
  const runner = await landingRunner();
  const [unwanted, wanted] = [await makeChange(runner), await makeChange(runner)];
  await ok('POST', `${CHANGES}/land`, { all: true });
  const first = await errand(runner, 'landing');
  expect((await act(unwanted, 'discard')).body.detail).toContain('It is landing');
  expect((await ok('DELETE', `${CHANGES}/${unwanted.id}/land`)).state).toBe('open');
  expect((await show(first)).status).toBe('cancelled');

  const results = [{ changeId: unwanted.id, result: 'landed', landedCommit: 'just in time' }];
  await runner.report(first, { work: { results }, outcome: { result: 'handed_back' } });
  expect(await change(unwanted)).toMatchObject({ state: 'landed', verified: false });
  const second = await errand(runner, 'landing');
  expect(idsOf(second.entries)).toEqual([wanted.id]);
  await ok('DELETE', `${JOBS}/${second.id}`);
  expect(await change(wanted)).toMatchObject({ state: 'open', note: 'Its landing was cancelled.' });
});

test('a landing that fails as a job leaves its changes blocked, with the cause', async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner);
  await act(job, 'land');
  await runner.failWith(await errand(runner, 'landing'), 'setup');
  expect(await change(job)).toMatchObject({ state: 'open', errorKind: 'blocked', error: 'setup met' });
});

test('worktree.land lands a job that is done, unasked, and no other', async () => {
  const runner = await landingRunner();
  const request = { payload: { worktree: { land: true, push: true } } };
  const failed = await makeChange(runner, request, { outcome: { result: 'failed', error: 'No' } });
  const done = await makeChange(runner, request);
  expect((await answerLanding(runner)).entries).toMatchObject([{ id: done.id, push: true }]);
  expect(await listed()).toEqual([failed.id]);
});

test('a follow-up takes a waiting change out of the queue, and one of a landed change is a new change', async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner);
  await act(job, 'land');
  const early = await ok('POST', `${JOBS}/${job.id}/resume`, { prompt: 'Wait' });
  expect((await change(job)).state).toBe('open');
  await commitOn(runner, early);
  await act(job, 'land');
  await answerLanding(runner);

  const late = await ok('POST', `${JOBS}/${early.id}/resume`, { prompt: 'Also' });
  await commitOn(runner, late);
  expect(await change(late)).toMatchObject({ id: late.id, jobIds: [late.id], state: 'open' });
  expect(await change(job)).toMatchObject({ jobIds: [job.id, early.id], state: 'landed' });
});

test('a follow-up stops a landing or a mending that is under way, so that its work does not land unread', async () => {
  const runner = await landingRunner();
  const [followed, mended] = [await makeChange(runner), await makeChange(runner)];
  await ok('POST', `${CHANGES}/land`, { all: true });
  const first = await errand(runner, 'landing');
  await ok('POST', `${JOBS}/${followed.id}/resume`, { prompt: 'More' });
  expect([(await show(first)).status, (await change(followed)).state]).toEqual(['cancelled', 'open']);
  await runner.report(first, { outcome: { result: 'handed_back' } });

  expect(idsOf((await answerLanding(runner, { [mended.id]: CONFLICT })).entries)).toEqual([mended.id]);
  const mending = await errand(runner, 'mending');
  const followUp = await ok('POST', `${JOBS}/${mended.id}/resume`, { prompt: 'More' });
  expect((await show(mending)).status).toBe('cancelled');
  await commitOn(runner, followUp);
  expect(await change(mended)).toMatchObject({ state: 'open', activeJobId: null, headJobId: followUp.id });
});

test('a further job on its branch leaves a change its check', async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner, { payload: { verify: 'npm test' } }, { branch: 'fix' });
  await makeChange(runner, {}, { branch: 'fix' });
  await act(job, 'land');
  expect((await errand(runner, 'landing')).entries).toMatchObject([{ checks: [{ command: 'npm test' }] }]);
});

test('a mending may edit, though the last job of its change could only read', async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner);
  await commitOn(runner, await ok('POST', `${JOBS}/${job.id}/resume`, { prompt: 'Why?', permissions: 'read' }));
  await act(job, 'land');
  await answerLanding(runner, { [job.id]: CONFLICT });
  expect((await errand(runner, 'mending')).payload.permissions).toBe('edit');
});

test('the advice after a failed landing is to land again, as was asked', async () => {
  const runner = await landingRunner();
  const job = await makeChange(runner);
  await act(job, 'land', { into: 'release', method: 'squash' });
  const landing = await errand(runner, 'landing');
  const error = `It broke. Run: bifrost retry ${landing.id.slice(0, 8)}`;
  await runner.report(landing, { outcome: { result: 'failed', error } });

  const again = `bifrost land ${job.id.slice(0, 8)}`;
  expect((await change(job)).error).toBe(
    `It broke. Run: ${again}\nTo land it as was asked, add: --into release --method squash`,
  );
  expect((await ok('GET', `${JOBS}/${landing.id}/why`)).fix).toContain(again);
  expect((await call('POST', `${JOBS}/${landing.id}/resume`)).body.detail).toContain(again);
});

test("a job's name is never taken for the start of another's id", async () => {
  const runner = await landingRunner();
  const other = await makeChange(runner);
  const name = other.id.slice(0, 8);
  await worktreeJob({ name });
  expect((await call('POST', `${CHANGES}/land`, { ids: [name] })).status).toBe(404);
  expect((await change(other)).state).toBe('open');
});
