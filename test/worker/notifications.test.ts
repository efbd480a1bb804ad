import { env } from 'cloudflare:workers';
import { Webhook } from 'standardwebhooks';
import { beforeEach, expect, test, vi } from 'vitest';
import { meterD1, readMeter } from './meter.ts';
import {
  alarmTime,
  call,
  claim,
  coordinator,
  evictCoordinator,
  HOUR,
  inMs,
  MINUTE,
  ok,
  outage,
  pass,
  patch,
  SECOND,
  session,
  statusOf,
  submit,
  tokenFor,
  useEmptyPlane,
} from './plane.ts';
import { ScriptedProcess } from './runs/scripted-process.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const TARGETS = '/api/notifications';
/** Every attempt, and how each receiver answers, by the first word of its host. */
let attempts = [];
let answers = {};

beforeEach(() => {
  [attempts, answers] = [[], {}];
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  vi.stubGlobal('fetch', async (url, { headers, body }) => {
    const attempt = { to: new URL(url).hostname.split('.')[0], at: Date.now(), headers, body };
    attempts.push(attempt);
    return (await answers[attempt.to]?.(attempt)) ?? new Response('ok');
  });
});

const add = (name, more) => ok('POST', TARGETS, { name, url: `https://${name}.test/hooks/s3cret`, ...more });
const target = async (name) => (await ok('GET', TARGETS)).targets.find((each) => each.name === name);
const sentTo = (name) => attempts.filter(({ to }) => to === name);
const told = (name) => sentTo(name).map(({ body }) => JSON.parse(body));
const titles = (name) => told(name).map(({ data }) => data.job.title);
const answering = (status, headers, text) => () => new Response(text, { status, headers });

async function failedJob(title) {
  const job = await submit({ title });
  await patch(job, { status: 'failed', error: 'It broke.' });
  return job;
}

/** Lets time pass, and waits at each alarm until the rounds that it has started are recorded. */
async function deliverFor(ms) {
  const busy = env.DB.prepare('SELECT count(*) AS n FROM targets WHERE busy_until > ?');
  for (const end = Date.now() + ms; ; ) {
    await expect.poll(() => busy.bind(Date.now() + SECOND).first('n'), { interval: 2 }).toBe(0);
    const next = await alarmTime();
    if (next === null || next > end) return vi.setSystemTime(end);
    await pass(Math.max(next - Date.now(), 0));
  }
}

test('a job that ends is told once to the targets that want it, signed by the Standard Webhooks scheme', async () => {
  const { secret } = await add('all', { token: 'tk_1' });
  await add('failures', { events: ['Failed', 'runner-offline'] });
  const job = await submit({ title: 'Fix é' });
  await claim(job, 'laptop');
  await patch(job, { status: 'done', output: 'All green.' });
  await patch(await submit(), { status: 'cancelled' });
  await deliverFor(MINUTE);

  expect(attempts).toHaveLength(1);
  const [{ body, headers }] = sentTo('all');
  expect(headers.authorization).toBe('Bearer tk_1');
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({
    type: 'done',
    data: {
      text: `Fix é\nAll green.\nSee: bifrost show ${job.id.slice(0, 8)}`,
      url: `https://plane.test/remote/${job.id}`,
      job: { id: job.id, status: 'done' },
    },
  });
  expect(await target('all')).toMatchObject({ backlog: 0, lastError: null, lastDeliveredAt: expect.any(String) });
});

test('a rate limit is told once however often the job backs off, and again after the agent has worked', async () => {
  await add('me', { events: ['rate_limited'] });
  const runner = await ScriptedRunner.started();
  const job = await submit();
  async function meetLimit(more) {
    await runner.poll();
    expect(await statusOf(job)).toBe('running');
    await runner.failWith(job, 'rate_limit', {}, more);
    await deliverFor(5 * SECOND);
    await ok('POST', `/api/remote-jobs/${job.id}/resume`);
  }
  for (let tries = 0; tries < 3; tries++) await meetLimit();
  expect(told('me')).toMatchObject([
    { type: 'rate_limited', data: { text: expect.stringContaining('goes on by itself') } },
  ]);
  await meetLimit({ answered: true });
  await meetLimit();
  expect(told('me')).toHaveLength(2);
});

test('a runner is told as offline once, whether it fell silent or said goodbye', async () => {
  await add('me');
  await ScriptedRunner.started('silent');
  await (await ScriptedRunner.started('polite')).exchange({ leaving: true });
  await deliverFor(HOUR);
  expect(told('me').map(({ type, data }) => `${type} ${data.runner.name}`)).toEqual([
    'runner_offline polite',
    'runner_offline silent',
  ]);
});

test('the owner of a script that fell silent is told to start the script', async () => {
  await add('me');
  await claim(await submit(), 'mine');
  await deliverFor(HOUR);
  expect(told('me')[0].data.text).toMatch(/holds 1 job\.\nStart the script that acts as the runner "mine" again\.$/);
});

test('a schedule that pauses itself is told once as a failure, and one that its owner pauses is not', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  await add('me', { events: ['failed'] });
  for (const name of ['old deps', 'resting'])
    await ok('POST', '/api/schedules', { name, cron: '@hourly', job: session() });
  await ok('PATCH', '/api/schedules/resting', { paused: true });
  await env.DB.exec(`UPDATE schedules SET job = '{"type":"retired"}'`);
  await deliverFor(3 * HOUR);
  const { id } = await ok('GET', '/api/schedules/old%20deps');
  expect(told('me')).toMatchObject([
    { type: 'failed', data: { schedule: { id, name: 'old deps' }, url: 'https://plane.test/schedules' } },
  ]);
  expect(told('me')[0].data.text).toMatch(/is paused\.\n.*"retired".*\nSee: bifrost schedule show 'old deps'$/);
});

test.each(['slack', 'discord', 'ntfy'])('%s is told that a schedule is paused, and how to go on', async (format) => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  await add('me', { format });
  await ok('POST', '/api/schedules', { name: 'deps', cron: '@hourly', job: session() });
  await env.DB.exec("UPDATE schedules SET time_zone = 'Mars/Olympus'");
  await deliverFor(2 * HOUR);
  const message = JSON.stringify(sentTo('me'));
  expect(message).toContain('Bifrost: Schedule paused');
  expect(message).toContain('Mars/Olympus. Change the schedule, then run: bifrost schedule resume deps');
  expect(message).toContain('https://plane.test/schedules');
  expect(message).not.toContain('Job failed');
});

test("a run's notices are told with what to do, and the ends of its tasks are not", async () => {
  await add('me', { events: ['failed', 'approval_needed', 'run_failed', 'run_completed'] });
  const run = await ScriptedProcess.loaded();
  await run.runner.failWith(await run.task('build'), 'agent');
  await run.ask('ship');
  const { effectId } = await run.step('ship');
  await run.post('ship', { status: 'error' });
  await ok('POST', `${run.path}/iterate`);
  await run.load();
  await run.say({ type: 'completed', output: null });
  await deliverFor(MINUTE);
  const see = `See: bifrost run:status ${run.id}`;
  expect(told('me').map(({ type, data }) => [type, data.text])).toEqual([
    ['approval_needed', `release\nShip it?\nApprove with: bifrost task:post ${run.id} ${effectId} --status ok`],
    ['run_failed', `release\nThe breakpoint "ship" was rejected.\n${see}`],
    ['run_completed', `release\n${see}`],
  ]);
  expect(told('me')[0].data).toMatchObject({ url: `https://plane.test/runs/${run.id}`, run: { id: run.id, effectId } });
});

test('a change and its notification commit together', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  await add('me');
  await env.DB.exec("CREATE TRIGGER broken BEFORE INSERT ON outbox BEGIN SELECT RAISE(ABORT, 'no'); END");
  expect(await statusOf(await failedJob('One'))).toBe('pending');
});

test('a receiver that is down for a day gets everything in order afterwards, each under its first id', async () => {
  await add('me');
  answers.me = answering(503, {}, 'No route to /hooks/s3cret');
  const sent = ['1', '2', '3', '4', '5', '6'];
  for (const title of sent) await failedJob(title);
  await deliverFor(2 * HOUR);
  const waits = attempts.slice(1).map(({ at }, place) => at - attempts[place].at);
  expect(waits[0]).toBeLessThanOrEqual(5 * SECOND);
  expect(waits.at(-1)).toBeGreaterThanOrEqual(24 * MINUTE);
  expect(await target('me')).toMatchObject({ backlog: 6, lastError: 'The receiver answered 503 (No route to /…).' });

  const failed = attempts.splice(0);
  delete answers.me;
  await outage(22 * HOUR);
  await deliverFor(MINUTE);
  expect(titles('me')).toEqual(sent);
  expect(new Set([...failed, attempts[0]].map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  expect(await target('me')).toMatchObject({ backlog: 0, lastError: null, nextAttemptAt: null });
  expect(await alarmTime()).toSatisfy((at) => at === null || at > Date.now() + HOUR);
});

test.each([
  ['seconds', () => '600'],
  ['a date', () => new Date(inMs(10 * MINUTE)).toUTCString()],
])('Retry-After is honoured as %s', async (_, header) => {
  await add('me');
  answers.me = answering(429, { 'retry-after': header() });
  await failedJob('One');
  await deliverFor(MINUTE);
  await failedJob('Two');
  await deliverFor(10 * MINUTE - MINUTE + SECOND);
  expect(attempts.map(({ at }) => at - attempts[0].at)).toEqual([0, 10 * MINUTE]);
});

test('a notification that the receiver refuses is kept, and holds up no other', async () => {
  await add('me');
  answers.me = ({ body }) => (body.includes('Odd') ? new Response('bad', { status: 400 }) : undefined);
  await failedJob('Odd');
  await failedJob('Plain');
  await deliverFor(10 * SECOND);
  expect(titles('me')).toEqual(['Odd', 'Plain']);
  expect((await target('me')).backlog).toBe(1);
  delete answers.me;
  await deliverFor(5 * MINUTE);
  expect(titles('me')).toEqual(['Odd', 'Plain', 'Odd']);
});

test('receivers that hang delay no job and no other target, and an eviction meanwhile loses nothing', async () => {
  const hung = ['a', 'b', 'c', 'd', 'e'];
  for (const name of hung) {
    await add(name);
    answers[name] = () => new Promise(() => {});
  }
  await add('well');
  await failedJob('One');
  await pass(SECOND);
  await expect.poll(() => attempts.length).toBe(6);
  expect(titles('well')).toEqual(['One']);
  await expect.poll(async () => (await target('well')).backlog).toBe(0);
  expect(await statusOf(await submit())).toBe('pending');

  answers = {};
  await evictCoordinator();
  await pass(90 * SECOND);
  await expect.poll(() => attempts.length).toBe(11);
  for (const name of hung) {
    const [first, second] = sentTo(name).map(({ headers }) => headers['webhook-id']);
    expect(second).toBe(first);
  }
});

test('one alarm makes at most 16 requests, however much waits', async () => {
  const names = Array.from({ length: 20 }, (_, place) => `t${place}`);
  await Promise.all(names.map((name) => add(name)));
  expect((await call('POST', TARGETS, { name: 'more', url: 'https://more.test' })).body.detail).toContain('20 targets');
  const first = session({ name: 'first' });
  const chained = Array(5).fill(session({ after: ['first'] }));
  const { jobs } = await ok('POST', '/api/remote-jobs', [first, ...chained]);
  await patch(jobs[0], { status: 'failed', error: 'It broke.' });
  await deliverFor(0);
  expect(attempts).toHaveLength(16);
  await deliverFor(MINUTE);
  for (const name of names) expect(told(name)).toHaveLength(6);
});

test('mending a target sends its backlog at once, and its token does not follow it to another host', async () => {
  await add('old', { token: 'tk_1' });
  answers.old = answering(404);
  await failedJob('One');
  await deliverFor(HOUR);
  expect(await ok('POST', `${TARGETS}/old/test`)).toEqual({
    delivered: false,
    error: "The receiver answered 404. Check the target's URL.",
  });
  await ok('PATCH', `${TARGETS}/old`, { url: 'https://new.test/hook' });
  await deliverFor(2 * SECOND);
  expect(titles('new')).toEqual(['One']);
  expect(sentTo('new')[0].headers.authorization).toBeUndefined();
});

test('a notification that gets 410 is not sent again, and the target says so', async () => {
  await add('me');
  answers.me = answering(410);
  await failedJob('One');
  await deliverFor(HOUR);
  expect(titles('me')).toEqual(['One']);
  expect(await target('me')).toMatchObject({ backlog: 0, lastError: expect.stringContaining('not sent again') });
});

test.each(['ntfy', 'discord'])('a 429 from %s names the shared IP address', async (format) => {
  await add('me', { format });
  answers.me = answering(429);
  expect((await ok('POST', `${TARGETS}/me/test`)).error).toContain('by IP address');
});

test('a removed target takes its backlog with it', async () => {
  await add('me');
  answers.me = answering(500);
  await failedJob('One');
  await deliverFor(SECOND);
  expect(await ok('DELETE', `${TARGETS}/me`)).toMatchObject({ backlog: 1 });
  await failedJob('Two');
  await deliverFor(HOUR);
  expect(attempts).toHaveLength(1);
  expect(await env.DB.prepare('SELECT count(*) AS n FROM outbox').first('n')).toBe(0);
});

test('with no target, jobs that end cost one query for each wake of the coordinator', async () => {
  const prepare = vi.spyOn(Object.getPrototypeOf(env.DB), 'prepare');
  const reads = () => prepare.mock.calls.filter(([sql]) => /"(targets|outbox)"/.test(sql) && !/min\(max/.test(sql));
  await submit();
  expect(reads()).toHaveLength(0);
  for (const title of ['1', '2', '3']) await failedJob(title);
  expect(reads()).toHaveLength(1);
});

test('a round of deliveries reads few rows, however long the backlog is', async () => {
  await add('me');
  await failedJob('One');
  await env.DB.prepare(`
    WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < 2000)
    INSERT INTO outbox (target_id, webhook_id, refusals, due_at, notification)
    SELECT target_id, webhook_id || n, 0, 0, notification FROM outbox, copy`).run();
  await evictCoordinator();
  meterD1(env.DB);
  readMeter();
  const prepare = vi.spyOn(Object.getPrototypeOf(env.DB), 'prepare');
  await pass(0);
  await expect.poll(() => prepare.mock.calls.some(([sql]) => sql.startsWith('delete from "outbox"'))).toBe(true);
  await coordinator().tick();
  expect(attempts).toHaveLength(4);
  expect(readMeter().rowsRead).toBeLessThan(200);
});

test('only an admin reaches targets, and nobody reads a secret back', async () => {
  const { secret } = await add('me', { token: 'tk_1' });
  const options = { token: await tokenFor('client') };
  for (const [method, path] of [
    ['GET', ''],
    ['POST', ''],
    ['PATCH', '/me'],
    ['DELETE', '/me'],
    ['POST', '/me/test'],
  ]) {
    expect((await call(method, TARGETS + path, undefined, options)).status).toBe(403);
  }
  const shown = JSON.stringify([await ok('GET', TARGETS), await ok('PATCH', `${TARGETS}/me`, {})]);
  for (const hidden of [secret, 's3cret', 'tk_1']) expect(shown).not.toContain(hidden);
});

test.each([
  [{ url: 'me.test/s3cret' }, 'url must be a URL that starts with https://'],
  [{ url: 'ftp://me.test/s3cret' }, 'url must be a URL that starts with https://'],
  [{ url: 'https://me:s3cret@me.test/' }, 'cannot hold a user name'],
  [{ token: 's3cret\r\nX-Other: 1' }, 'token has a character'],
  [{ events: ['finished'] }, 'Allowed: done, failed'],
  [{ format: 'slak' }, 'Did you mean "slack"?'],
])('%j is refused, and no secret is quoted', async (bad, cause) => {
  const { body } = await call('POST', TARGETS, { name: 'me', url: ' HTTPS://me.test/\n', ...bad });
  expect(body.errors).toEqual([{ field: expect.any(String), message: expect.stringContaining(cause) }]);
  expect(body.detail).not.toContain('s3cret');
});
