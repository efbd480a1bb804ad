import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ForgeHttp } from '../../../src/worker/forges/api/http.ts';
import { markOf } from '../../../src/worker/forges/wording.ts';
import { act, change, commitOn, makeChange, worktreeJob } from '../changes/scripted-changes.ts';
import { call, JOBS, MINUTE, ok, SECOND, session, show, statusOf } from '../plane.ts';
import { REMOTE, REPO } from './github.ts';
import { FORGES, useGitHub, visits } from './on-github.ts';

const on = useGitHub();
beforeEach(() => on.add());
const like = (pattern) => expect.stringMatching(pattern);
const spending = (costUsd, lastMessage = 'Done.') => ({
  outcome: { lastMessage, usage: { inputTokens: 100, outputTokens: 20, cachedTokens: 0, costUsd } },
});

async function watched({ id }) {
  const { changes } = await on.runner.exchange({ changes: { revision: null, sightings: [] } });
  return changes.changes.find((each) => each.id === id);
}
const sight = async (job, news) =>
  on.runner.exchange({
    changes: { revision: null, sightings: [{ id: job.id, knownCommit: (await change(job)).commit, ...news }] },
  });
const needsPerson = async (pull) => (await change(pull)).pullRequest.needsPerson;

test('asked for later, it opens once the runner has pushed, and follow-ups push to it', async () => {
  const { github, runner } = on;
  const job = await makeChange(runner, {}, { remote: 'git@github.com:Acme/Shop', ...spending(0.5) });
  expect(await act(job, 'pull-request')).toMatchObject({ status: 202, body: { wantsPullRequest: true } });
  await visits(SECOND);
  expect([(await watched(job)).push, (await change(job)).why.code]).toEqual([true, 'pushing']);
  await sight(job, { pushError: 'The login was refused.' });
  expect((await change(job)).error).toBe('The login was refused.');

  await act(job, 'pull-request');
  github.branches[`bifrost/${job.id}`] = `commit-${job.id}`;
  await sight(job, { pushed: { commit: `commit-${job.id}` } });
  await visits(SECOND);
  expect(await change(job)).toMatchObject({
    error: null,
    pullRequest: { number: 1, url: `https://github.com/${REPO}/pull/1`, state: 'open', checks: 'none' },
  });
  expect(github.item(1).body).toMatch(/> Fix it[\s\S]*> Done\.[\s\S]*Cost: \$0\.50, for 120 tokens/);

  const revise = async () => (await act(job, 'revise', { prompt: 'More' })).body;
  const followUp = await revise();
  expect((await show(followUp)).payload.worktree).toEqual({ pr: true });
  await on.push(followUp, spending(0.25));
  expect(github.item(1).body).toMatch(/Cost: \$0\.75/);
  github.update(1, { body: 'In my own words' });
  await on.push(await revise(), spending(0.25));
  expect(github.items).toMatchObject([{ body: 'In my own words' }]);
});

test('a repository with no forge, and a base that the forge lacks, are named', async () => {
  const other = await makeChange(on.runner, {}, { remote: 'https://github.com/acme/other' });
  expect(await act(other, 'pull-request')).toMatchObject({ status: 409, body: { detail: like(/forge add .*other/) } });
  const pull = await on.pullRequest({}, { target: 'local-only' });
  expect((await change(pull)).error).toMatch(/422 .*Validation Failed: base.*branches .* and local-only/);
  on.github.branches['local-only'] = 'tip';
  await visits();
  expect(await change(pull)).toMatchObject({ error: null, pullRequest: { number: 1 } });

  await ok('DELETE', `${FORGES}/${encodeURIComponent(REPO)}`);
  const stray = await on.pullRequest();
  expect([await change(pull), await change(stray)]).toMatchObject([{ pullRequest: null }, { error: like(/No forge/) }]);
  await on.add();
  await visits(SECOND);
  expect(await change(stray)).toMatchObject({ error: null, pullRequest: { number: 2 } });
});

/** A change whose branch has a pull request before Bifrost comes to open one. */
async function forestalled(by, { base = 'main', state = 'open', isMarked = false } = {}) {
  const job = await worktreeJob({ runner: 'cloner', payload: { worktree: { pr: true } } });
  const shown = { merged: false, draft: false, mergeable: true, mergeable_state: 'clean' };
  const body = `${isMarked ? markOf(job.id) : ''}Closes #9`;
  on.github.branches.release = 'release-1';
  on.github.open(by, 'Mine', body, { head: `bifrost/${job.id}`, base, state, shown });
  await on.push(job);
  await visits();
  return job;
}

test.each([
  ['ada', {}, 1],
  ['bot', { isMarked: true }, 1],
  ['ada', { base: 'release' }, 2],
  ['bot', { base: 'release' }, 2],
  ['eve', { base: 'release', isMarked: true }, 2],
  ['eve', { state: 'closed', isMarked: true }, 2],
])(
  'where %s has opened a pull request from its branch with %j, a change follows number %i',
  async (by, how, number) => {
    const job = await forestalled(by, how);
    expect(await change(job)).toMatchObject({ state: 'open', target: 'main', error: null, pullRequest: { number } });
    expect([on.github.items.length, on.github.item(number).base]).toEqual([number, 'main']);
  },
);

test("a stranger's pull request that is in the way is named, and once it is closed Bifrost opens its own", async () => {
  const job = await forestalled('eve', { isMarked: true });
  const error = like(/eve, who may not write.*Close .*pull\/1/);
  expect([await change(job), on.github.items.length]).toMatchObject([{ pullRequest: null, error }, 1]);
  expect((await ok('GET', '/api/inbox')).items).toMatchObject([{ kind: 'change', text: error }]);
  on.github.update(1, { state: 'closed' });
  await visits();
  expect(await change(job)).toMatchObject({ state: 'open', error: null, pullRequest: { number: 2 } });
});

test('metadata cannot make a pull request close an issue', async () => {
  const metadata = { issue: { forgeId: (await on.forge()).id, number: 7 } };
  await on.push(await ok('POST', JOBS, session({ metadata, payload: { worktree: { pr: true } } })));
  expect(on.github.item(1).body).not.toMatch(/Closes/);
});

test('a failed check goes to the same session once, with the end of its log, for three rounds', async () => {
  const { github } = on;
  const pull = await on.pullRequest();
  let { commit } = pull;
  for (let round = 1; round <= 3; round++) {
    github.check(commit, 'lint', 'success');
    github.check(commit, 'test', 'failure', `${'noise\n'.repeat(10_000)}Error in round ${round}`);
    const job = await on.nextJob();
    expect(job).toMatchObject({ sessionId: 'session-1', payload: { prompt: like(`noise\nError in round ${round}`) } });
    expect([job.payload.prompt.length < 8000, (await on.nextJob()).id]).toEqual([true, job.id]);
    commit = await on.push(job);
  }
  github.check(commit, 'deploy', 'error');
  expect([await on.nextJob(), await on.nextJob()]).toEqual([undefined, undefined]);
  expect(github.texts(1)).toEqual([like(/needs a person[\s\S]*3 rounds for failed checks/)]);
  expect((await ok('GET', '/api/inbox')).items).toMatchObject([{ kind: 'change', text: like(/3 rounds/) }]);

  github.comment(1, 'ada', '/bifrost');
  const job = await on.nextJob();
  expect([job.payload.prompt, await needsPerson(pull)]).toEqual([like(/deploy says error/), null]);
  await on.push(job, { commit });
  expect([await on.nextJob(), await needsPerson(pull)]).toEqual([undefined, like(/still fail/)]);
  github.check(commit, 'deploy', 'success');
  await visits();
  expect((await change(pull)).pullRequest).toMatchObject({ checks: 'success', needsPerson: null });
});

test("feedback shares the first job's budget", async () => {
  const pull = await on.pullRequest({ budget: { costUsd: 1 } }, spending(0.75));
  on.github.check(pull.commit, 'test', 'failure');
  const job = await on.nextJob();
  expect(job.budget).toEqual({ costUsd: 0.25 });
  await on.push(job, spending(0.25));
  on.github.review(1, 'ada', 'CHANGES_REQUESTED', 'Again');
  expect([await on.nextJob(), await needsPerson(pull)]).toEqual([undefined, like(/spent \$1 of the \$1/)]);
});

test("writers' reviews reach the agent once, over any number of pages, and its reply starts nothing", async () => {
  const { github, runner } = on;
  const pull = await on.pullRequest();
  github.pageSize = 2;
  const line = (number) => ({ path: 'a.ts', line: number, side: 'RIGHT', body: `Remark ${number}` });
  github.review(1, 'eve', 'CHANGES_REQUESTED', 'Evil', [{ ...line(9), body: 'Evil' }]);
  github.review(1, 'ada', 'APPROVED', 'Thanks');
  const draft = github.review(1, 'ada', 'PENDING', 'Draft', [line(8)]);
  github.review(1, 'ada', 'CHANGES_REQUESTED', 'Nearly', [1, 2, 3].map(line));
  github.comment(1, 'ada', 'Chatter');
  const job = await on.nextJob();
  expect(job.payload.prompt.match(/^\d+\. .*/gm)).toEqual([
    '1. ada on the whole change',
    ...[1, 2, 3].map((number) => `${number + 1}. ada on a.ts:${number}`),
  ]);

  draft.state = 'COMMENTED';
  github.update(1);
  await on.push(job, spending(0, '/bifrost again'));
  const next = await on.nextJob();
  expect(next.payload.prompt.match(/Draft|Remark \d/g)).toEqual(['Draft', 'Remark 8']);
  await runner.failWith(next, 'agent');
  expect([await on.nextJob(), await needsPerson(pull)]).toEqual([undefined, like(/failed, so reviews/)]);
  expect((await call('POST', `${JOBS}/${next.id}/retry`, {})).body.detail).toMatch(/bifrost pr /);
  await act(pull, 'pull-request');
  await sight(pull, { pushed: { commit: `commit-${job.id}` } });
  expect((await on.nextJob()).payload.prompt).toBe(next.payload.prompt);
  expect(github.texts(1)).toEqual(['Chatter', like(/replies/), like(/needs a person/)]);
});

test("a person's push is taken in before its checks count, and a merge there stops the agent", async () => {
  const { github } = on;
  const pull = await on.pullRequest();
  github.branches[`bifrost/${pull.id}`] = 'theirs';
  github.check('theirs', 'test', 'failure');
  expect([await on.nextJob(), (await watched(pull)).push]).toEqual([undefined, true]);
  const moved = { commit: 'theirs', diffstat: { files: 2, insertions: 2, deletions: 0 }, patch: '' };
  await sight(pull, { pushed: { commit: 'theirs' }, moved });
  const job = await on.nextJob();
  github.update(1, { state: 'closed', shown: { merged: true, merge_commit_sha: 'merged' } });
  await visits();
  expect([await change(pull), await statusOf(job)]).toMatchObject([
    { state: 'landed', landedCommit: 'merged' },
    'cancelled',
  ]);
});

test('deleting the branch on the runner leaves the pull request open', async () => {
  const pull = await on.pullRequest();
  await sight(pull, { isDeleted: true });
  await visits();
  expect([(await change(pull)).state, on.github.item(1).state]).toEqual(['discarded', 'open']);
});

test('a landing waits for checks, has a conflict mended, and keeps to the rules that an admin could pass over', async () => {
  const { github } = on;
  const pull = await on.pullRequest();
  const { shown } = github.item(1);
  github.check(pull.commit, 'test', 'pending', 'log');
  await act(pull, 'land', { method: 'squash' });
  expect([await on.nextJob(), (await change(pull)).why.code]).toEqual([undefined, 'merging']);

  Object.assign(shown, { mergeable: false, mergeable_state: 'dirty' });
  const mending = await on.nextJob();
  expect(mending.errand.mending).toMatchObject({ target: 'main', fetch: true });
  Object.assign(shown, { mergeable: true, mergeable_state: 'blocked' });
  github.check(await on.push(mending), 'test', 'success');
  await visits();
  expect(await change(pull)).toMatchObject({ state: 'open', errorKind: 'blocked', error: like(/rules of main/) });
  expect(github.count('pulls/merge')).toBe(0);

  shown.mergeable_state = 'clean';
  await act(pull, 'land', { method: 'squash' });
  await visits(SECOND);
  expect(await change(pull)).toMatchObject({ state: 'landed', landedCommit: 'squash-of-1' });
});

/** Has the forge refuse so many merges. */
function refuseMerges(times, status, message) {
  let left = times;
  on.github.before = (id) => (id === 'pulls/merge' && left-- > 0 ? Response.json({ message }, { status }) : undefined);
}

test.each([
  [405, 'Please try again later'],
  [405, 'Base branch was modified. Review and try the merge again.'],
  [409, "PushRejected with remote message: error: cannot lock ref 'refs/heads/main'"],
  [500, ''],
])('a merge that is refused with %i "%s" is soon tried again', async (status, message) => {
  const pull = await on.pullRequest();
  await visits(3 * MINUTE);
  refuseMerges(3, status, message);
  await act(pull, 'land');
  await visits(15 * SECOND);
  expect([(await change(pull)).state, on.github.count('pulls/merge')]).toEqual(['landed', 4]);
});

test('each landing tries a merge seven times at most, and once if the rules forbid it', async () => {
  const pull = await on.pullRequest();
  await visits(3 * MINUTE);
  for (const [status, message, tries] of [
    [409, 'merge push out of date', 7],
    [500, 'database is locked', 7],
    [405, 'Does not have enough approvals', 1],
  ]) {
    on.github.requests = [];
    refuseMerges(Infinity, status, message);
    await act(pull, 'land');
    await visits(3 * MINUTE);
    expect(await change(pull)).toMatchObject({ state: 'open', errorKind: 'blocked', error: like(message) });
    expect(on.github.count('pulls/merge')).toBe(tries);
  }
});

test('merges go one at a time, and the doubt that each casts on the rest is not taken for a conflict', async () => {
  const { github } = on;
  const pulls = [await on.pullRequest(), await on.pullRequest(), await on.pullRequest()];
  // As Gitea does, which answers alike for a conflict and while it tests for one.
  const { get } = ForgeHttp.prototype;
  const asGitea = vi.spyOn(ForgeHttp.prototype, 'get').mockImplementation(async function (...request) {
    const answer = await get.apply(this, request);
    return answer.mergeability === 'unknown' ? { ...answer, mergeability: 'doubtful' } : answer;
  });
  onTestFinished(() => asGitea.mockRestore());
  const showAll = (mergeable) => {
    for (const { shown } of github.items) shown.mergeable = mergeable;
  };
  github.after = (id) => id === 'pulls/merge' && showAll(null);
  await visits(MINUTE - (Date.now() % MINUTE) + SECOND);
  await ok('POST', '/api/changes/land', { all: true });
  await visits(SECOND);
  for (const merges of [1, 2]) {
    expect(github.count('pulls/merge')).toBe(merges);
    showAll(true);
    await visits();
  }
  expect(await Promise.all(pulls.map(change))).toMatchObject(
    pulls.map(({ id }) => ({ state: 'landed', jobIds: [id] })),
  );
});

test('a stack lands in order, each on the target', async () => {
  const { github, runner } = on;
  const parent = await on.pullRequest();
  const child = await on.pullRequest({ worktree: { pr: true, base: `bifrost/${parent.id}` } });
  expect(github.item(2).base).toBe(`bifrost/${parent.id}`);
  await act(child, 'land');
  await visits(SECOND);
  expect((await change(child)).error).toMatch(/stacked on/);
  await ok('POST', '/api/changes/land', { all: true });
  await visits(5 * SECOND);
  expect([await change(parent), await change(child)]).toMatchObject(Array(2).fill({ state: 'landed', target: 'main' }));
  expect(await runner.poll()).toEqual([]);
});

test('of many pull requests, each is asked about its checks in turn', async () => {
  const { github, runner } = on;
  const jobs = [];
  for (let made = 0; made < 25; made++) jobs.push(await worktreeJob({ payload: { worktree: { pr: true } } }));
  for (const job of jobs) {
    github.branches[`bifrost/${job.id}`] = `commit-${job.id}`;
    await commitOn(runner, job, { remote: REMOTE, pushed: true });
  }
  await visits(2 * MINUTE);
  github.requests = [];
  for (const { id } of jobs) github.check(`commit-${id}`, 'test', 'success');
  await visits(3 * MINUTE);
  const { changes } = await ok('GET', '/api/changes');
  expect(changes.map(({ pullRequest }) => pullRequest.checks)).toEqual(Array(25).fill('success'));
  expect(github.count('pulls/get')).toBeLessThanOrEqual(3 * 20);
});
