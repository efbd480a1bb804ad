import { env } from 'cloudflare:workers';
import { expect, test, vi } from 'vitest';
import { FEED_PATH } from '../../../src/protocol/feed.ts';
import { INBOX_LIMIT } from '../../../src/protocol/inbox.ts';
import { ENDED_ON_A_QUESTION } from '../../../src/protocol/work.ts';
import { act, commitOn, makeChange, worktreeJob } from '../changes/scripted-changes.ts';
import { copyJob } from '../history-seed.ts';
import { runHost, startRun, waitingRun } from '../lived-in-plane.ts';
import { meterD1, readMeter } from '../meter.ts';
import { JOBS, ok, openSocket, pass, runSql, SECOND, show, useEmptyPlane, wipe } from '../plane.ts';
import { answer, inbox, parkedOn, permission, question, startedOn } from './talking.ts';

useEmptyPlane();
meterD1(env.DB);

const dismiss = async (body) => (await ok('POST', '/api/inbox/dismiss', body)).dismissed;

async function failedOn(runner) {
  const job = await startedOn(runner);
  await runner.failWith(job, 'agent');
  return job;
}

/** One item of each kind, made in the opposite of the inbox's order. */
async function oneOfEach() {
  const runner = await runHost();
  const change = await makeChange(runner);
  const failure = await failedOn(runner);
  const { runId } = await waitingRun(runner);
  const asks = await parkedOn(runner, question('q1'));
  const asksLeave = await parkedOn(runner, permission('q1'));
  return { runner, change, failure, runId, asks, asksLeave };
}

test('the inbox has all that waits for a person, the most pressing first, until each is acted on', async () => {
  const { change, failure, runId, asks, asksLeave } = await oneOfEach();
  expect(await inbox()).toMatchObject([
    { kind: 'permission', id: asksLeave.id, question: { id: 'q1' } },
    { kind: 'question', id: asks.id, text: 'Tabs or spaces?' },
    { kind: 'approval', id: runId, steps: [{ key: 'ship', question: 'Ship it?' }] },
    { kind: 'failure', id: failure.id, text: 'agent met', path: `/remote/${failure.id}` },
    { kind: 'change', id: change.id, change: { state: 'open' } },
  ]);
  await answer(asksLeave, { questionId: 'q1', allow: true });
  await answer(asks, { questionId: 'q1', allow: false });
  await ok('POST', `/api/runs/${runId}/tasks/ship/result`, { status: 'ok' });
  await ok('POST', `${JOBS}/${failure.id}/retry`, {});
  await act(change, 'revise', { prompt: 'Shorter' });
  expect(await inbox()).toEqual([]);
});

test('a notification of each kind links to its item, and a webhook keeps the url that it had', async () => {
  const sent = { ntfy: [], webhook: [] };
  vi.stubGlobal('fetch', async (url, request) => {
    sent[new URL(url).hostname.split('.')[0]].push(request);
    return new Response('ok');
  });
  for (const name of Object.keys(sent)) await ok('POST', '/api/notifications', { name, url: `https://${name}.test/t` });
  const { failure, asksLeave } = await oneOfEach();
  await expect.poll(async () => (await pass(SECOND)) ?? [sent.ntfy.length, sent.webhook.length]).toEqual([5, 5]);

  const links = (await inbox()).toReversed().map(({ id }) => `https://plane.test/inbox?item=${id}`);
  expect(sent.ntfy.map(({ headers }) => headers['x-click'])).toEqual(links);
  const told = sent.webhook.map(({ body }) => JSON.parse(body));
  expect(told.map(({ data }) => data.inboxUrl)).toEqual(links);
  expect(told[1].data.url).toBe(`https://plane.test/remote/${failure.id}`);
  expect(told[4]).toMatchObject({
    type: 'approval_needed',
    data: { url: links[4], job: { id: asksLeave.id }, text: expect.stringContaining(permission().text) },
  });
});

test('a failure is dismissed without a change to its record, and nothing else can be', async () => {
  const { runner, failure, change, asks } = await oneOfEach();
  await failedOn(runner);
  const before = await show(failure);
  const feed = await openSocket(FEED_PATH);
  const topics = [];
  feed.addEventListener('message', ({ data }) => void topics.push(...JSON.parse(data).topics));
  await pass(SECOND);
  expect(await dismiss({ ids: [failure.id, change.id, asks.id] })).toBe(1);
  await expect.poll(() => topics).toContain('inbox');
  expect(await show(failure)).toEqual(before);
  expect([await dismiss({ all: true }), await dismiss({ all: true })]).toEqual([1, 0]);
  expect((await inbox()).map(({ kind }) => kind)).toEqual(['permission', 'question', 'approval', 'change']);
});

test('a failed run is there for its tasks, and comes back if it fails again after a dismissal', async () => {
  const { runId, say } = await startRun(await runHost());
  await say([{ type: 'failed', error: 'It broke', effectIds: [] }]);
  expect(await inbox()).toMatchObject([{ kind: 'failure', id: runId, isRun: true, text: 'It broke' }]);
  expect(await dismiss({ ids: [runId] })).toBe(1);
  expect(await ok('GET', `/api/runs/${runId}/verify`)).toMatchObject({ ok: true });
  await ok('POST', `/api/runs/${runId}/iterate`, {});
  expect(await inbox()).toEqual([]);
  await runSql(["UPDATE runs SET state = 'failed', end_seq = event_count, completed_at = updated_at"]);
  expect(await inbox()).toHaveLength(1);
});

test('a job that ended on a question waits until it is followed up, and a failure until its change is closed', async () => {
  const runner = await runHost();
  const asked = await startedOn(runner);
  await runner.report(asked, { outcome: { result: 'done', warnings: [ENDED_ON_A_QUESTION], lastMessage: 'Which?' } });
  const unfinished = await worktreeJob();
  await commitOn(runner, unfinished, { outcome: { result: 'failed', errorKind: 'verify', error: 'Red' } });
  expect(await inbox()).toMatchObject([
    { errorKind: null, text: 'Which?' },
    { errorKind: 'verify' },
    { kind: 'change' },
  ]);
  await ok('POST', `${JOBS}/${asked.id}/resume`, { prompt: 'That one' });
  await act(unfinished, 'discard');
  expect(await inbox()).toEqual([]);
});

test('the inbox shows the newest failures, and reads no more rows on a plane with a long history', async () => {
  async function rowsReadWith(history) {
    await wipe();
    const { runner, failure, change } = await oneOfEach();
    const newest = await startedOn(runner);
    await pass(SECOND);
    await runner.failWith(newest, 'agent');
    for (const { id } of [failure, change]) await copyJob(runSql, id, history);
    readMeter();
    const { items, truncated } = await ok('GET', '/api/inbox');
    const failures = items.filter(({ kind }) => kind === 'failure');
    expect([truncated, failures.length, failures.at(-1).id]).toEqual([true, INBOX_LIMIT, newest.id]);
    return readMeter().rowsRead;
  }
  expect(await rowsReadWith(3000)).toBe(await rowsReadWith(150));
});
