// How news gets from a forge to the plane, whatever goes wrong on the way.
import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { act, change } from '../changes/scripted-changes.ts';
import { meterD1, readMeter } from '../meter.ts';
import { call, HOUR, MINUTE, ok, SECOND, tokenFor } from '../plane.ts';
import { webhooks } from './described.ts';
import { REPO } from './github.ts';
import { crashSoon, deliver, FORGES, useGitHub, visits } from './on-github.ts';

const on = useGitHub();
meterD1(env.DB);
const like = (pattern) => expect.stringMatching(pattern);
const label = (title = 'Task') => on.github.label(on.github.open('ada', title), 'ada');
const inbox = async () => (await ok('GET', '/api/inbox')).items;

test('only an admin adds a forge, its token is tried first, and it is never shown', async () => {
  const add = (more, options) =>
    call('POST', FORGES, { kind: 'github', repo: REPO, token: on.github.token, ...more }, options);
  expect((await add({}, { token: await tokenFor('client') })).status).toBe(403);
  expect((await add({ token: 'wrong' })).body).toMatchObject({ status: 400, detail: like(/401 to GET \/user/) });
  expect((await add({ job: { backend: 'nobody' } })).body.detail).toMatch(/job\.payload\.backend/);
  on.github.writers = [];
  expect((await add()).body.detail).toMatch(/bot may not write to acme\/shop/);
  on.github.writers = ['bot'];
  const first = await on.add({ label: 'agent', job: { verify: 'make' } });
  expect(await on.add({ url: 'https://github.com/', repo: 'Acme/Shop.git' })).toEqual(first);
  expect(JSON.stringify([first, await ok('GET', FORGES)])).not.toContain(on.github.token);
});

test("GitHub's example webhooks bring news at once if they are signed, and what they say counts for nothing", async () => {
  const { webhookUrl, webhookSecret } = await on.add();
  await visits(SECOND);
  label();
  expect((await deliver(webhookUrl, 'another secret', '{}')).status).toBe(401);
  await visits(SECOND);
  expect(await on.jobs()).toEqual([]);
  for (const { name, payload } of [...webhooks, ...webhooks.toReversed()]) {
    const answer = await deliver(webhookUrl, webhookSecret, JSON.stringify(payload), { 'x-github-event': name });
    expect(answer.status).toBe(202);
    await visits(SECOND);
    expect(await on.jobs()).toHaveLength(1);
  }
});

test('a quiet minute uses none of the rate limit, and writes one row', async () => {
  await on.add();
  await on.pullRequest();
  await visits(4 * MINUTE);
  on.github.requests = [];
  readMeter();
  await visits();
  expect(on.github.requests.map(({ status }) => status)).toEqual([304, 304, 304, 304]);
  expect(readMeter()).toMatchObject({ rowsWritten: 1 });
});

test('a flood of issues over many pages makes one job each, and no alarm goes past 50 requests or queries', async () => {
  const { github } = on;
  await on.add();
  github.pageSize = 7;
  for (let issue = 0; issue < 20; issue++) label(`Task ${issue}`);
  const most = { requests: 0, queries: 0 };
  readMeter();
  await visits(2 * MINUTE, () => {
    most.requests = Math.max(most.requests, github.requests.splice(0).length);
    most.queries = Math.max(most.queries, readMeter().queries);
  });
  expect((await on.jobs()).map(({ title }) => title)).toEqual(github.items.map(({ title }) => title));
  expect(github.items.map(({ comments }) => comments.length)).toEqual(Array(20).fill(1));
  expect(Math.max(most.requests, most.queries)).toBeLessThanOrEqual(50);
});

test('an expired token is named in the inbox and told once, and a new one catches up', async () => {
  const { github } = on;
  await on.add();
  await ok('POST', '/api/notifications', { name: 'phone', url: 'https://receiver.test/hook' });
  const pull = await on.pullRequest();
  const told = async () =>
    (await env.DB.prepare("SELECT * FROM outbox WHERE notification LIKE '%expired%'").all()).results;
  github.token = 'newer';
  label();
  await visits(5 * MINUTE);
  expect((await inbox())[0]).toMatchObject({ kind: 'forge', title: REPO, text: like(/expired.*bifrost forge add/) });
  expect([(await change(pull)).why.code, (await told()).length]).toEqual(['forge', 1]);
  await on.add();
  expect((await on.nextJob()).title).toBe('Task');
  expect(await inbox()).toMatchObject([{ kind: 'change' }]);
});

test('a rate limit is sat out, whatever webhooks come', async () => {
  const { github } = on;
  const { webhookUrl, webhookSecret } = await on.add();
  const reset = String((Date.now() + 10 * MINUTE) / 1000);
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
  github.before = () => Response.json({ message: 'API rate limit exceeded' }, { status: 403, headers });
  await visits();
  label();
  [github.before, github.requests] = [() => undefined, []];
  await deliver(webhookUrl, webhookSecret, '{}');
  await visits(8 * MINUTE);
  expect([github.requests, (await on.forge()).errorKind, await inbox()]).toEqual([[], 'rate_limit', []]);
  await visits(2 * MINUTE);
  expect([(await on.jobs()).length, (await on.forge()).error]).toEqual([1, null]);
});

test('an outage is asked about ever less often, is named once it lasts, and loses nothing', async () => {
  const { github } = on;
  await on.add();
  github.before = () => new Response('<html>Bad gateway</html>', { status: 502 });
  label();
  await visits(2.5 * HOUR);
  expect([github.requests.length < 40, await inbox()]).toMatchObject([true, [{ text: like(/could not be reached/) }]]);
  github.before = () => undefined;
  await visits(16 * MINUTE);
  expect([(await on.jobs()).length, await inbox()]).toEqual([1, []]);
});

test("one issue's trouble is named, holds up no other, and is tried again", async () => {
  const { github } = on;
  await on.add();
  label('First');
  label('Second');
  let failures = 1;
  github.before = (id) =>
    id === 'issues/list-events' && failures-- > 0 ? new Response('', { status: 500 }) : undefined;
  await visits(SECOND);
  await visits(2 * MINUTE);
  expect([(await on.jobs()).map(({ title }) => title), (await on.forge()).error]).toEqual([['Second', 'First'], null]);
});

const WRITES = ['issues/create-comment', 'issues/update-comment', 'pulls/create', 'pulls/update', 'pulls/merge'];

test.each(['its answer is lost', 'the plane crashes'])(
  'nothing is done twice if, after each write, %s',
  async (fate) => {
    const { github } = on;
    const struck = [];
    github.after = (id) => {
      if (!WRITES.includes(id)) return;
      struck.push(id);
      if (fate === 'its answer is lost') throw new Error('Network connection lost.');
      crashSoon();
      return scheduler.wait(HOUR);
    };
    const settle = () => visits(4 * MINUTE);
    await on.add();
    label();
    await settle();
    const job = await on.nextJob();
    await on.push(job);
    await settle();
    github.review(2, 'ada', 'COMMENTED', 'Rename it');
    await settle();
    await on.push(await on.nextJob(), { outcome: { lastMessage: 'Renamed.' } });
    await settle();
    await act(job, 'land');
    await settle();

    expect(new Set(struck)).toEqual(new Set(WRITES));
    expect([github.texts(1), github.texts(2)]).toEqual([[like(/#2: merged/)], [like(/Renamed/)]]);
    expect([github.items.length, github.count('pulls/merge'), (await on.jobs()).length]).toEqual([2, 1, 2]);
    expect((await change(job)).state).toBe('landed');
  },
);
