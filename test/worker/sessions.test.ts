import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { FEED_PATH } from '../../src/protocol/feed.ts';
import worker from '../../src/worker/index.ts';
import {
  ADMIN,
  call,
  HOUR,
  JOBS,
  MINUTE,
  ok,
  openSocket,
  pass,
  session,
  submit,
  tokenFor,
  useEmptyPlane,
} from './plane.ts';

useEmptyPlane();

const SESSION = '/api/session';
const ORIGIN = 'https://plane.test';

const newCode = async (token) => (await ok('POST', '/api/sign-in-links', undefined, { token })).code;
const signIn = (body, origin = ORIGIN) => call('POST', SESSION, body, { token: null, headers: { origin } });

/** The options of a request from a browser that has signed in. */
async function browser(body = { token: ADMIN }) {
  const cookie = (await signIn(body)).headers.get('set-cookie').split(';')[0];
  return { token: null, headers: { cookie, origin: ORIGIN } };
}
const changed = (as, headers) => ({ ...as, headers: { cookie: as.headers.cookie, ...headers } });
const whoIs = (as) => call('GET', SESSION, undefined, as);

test('a link signs in as the token that made it, with a cookie that no script or other site gets', async () => {
  const { status, body, headers } = await signIn({ code: await newCode(await tokenFor('client', 'phone')) });
  expect([status, body]).toMatchObject([201, { name: 'phone', role: 'client', expiresAt: '2099-01-31T00:00:00.000Z' }]);
  expect(headers.get('set-cookie')).toMatch(
    /^bifrost_session=\w{64}; Max-Age=2592000; Path=\/; HttpOnly; Secure; SameSite=Strict$/,
  );
});

test('of several browsers with one link, one gets in', async () => {
  const code = await newCode();
  const answers = await Promise.all([1, 2, 3].map(() => signIn({ code })));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 401, 401]);
});

test('a link expires, and is no cookie', async () => {
  const code = await newCode();
  expect((await whoIs({ token: null, headers: { cookie: `bifrost_session=${code}` } })).status).toBe(401);
  await pass(15 * MINUTE);
  expect((await signIn({ code })).body.detail).toContain('over 15 minutes old. For a new link, run: bifrost open');
});

test('neither a link nor a cookie is stored as it is', async () => {
  const [code, as] = [await newCode(), await browser()];
  const { results } = await env.DB.prepare('SELECT * FROM sessions').all();
  expect(results).toHaveLength(2);
  for (const secret of [code, as.headers.cookie.split('=')[1]]) expect(JSON.stringify(results)).not.toContain(secret);
});

test("a pasted token signs in with its role, unless it is a runner's or unknown", async () => {
  const as = await browser({ token: ` ${await tokenFor('client')}\n` });
  expect((await call('POST', JOBS, session(), as)).status).toBe(201);
  expect((await call('GET', '/api/tokens', undefined, as)).status).toBe(403);
  const runner = await tokenFor('runner');
  expect((await signIn({ token: runner })).status).toBe(403);
  expect((await call('POST', '/api/sign-in-links', undefined, { token: runner })).status).toBe(403);
  expect((await signIn({ token: 'wrong' })).body.detail).toContain('does not know that token');
});

test('a sign-in ends after 30 days, and its row is cleared away', async () => {
  const as = await browser();
  await pass(30 * 24 * HOUR - 1);
  expect((await whoIs(as)).status).toBe(200);
  await pass(1);
  expect((await whoIs(as)).status).toBe(401);
  await newCode();
  expect((await env.DB.prepare('SELECT kind FROM sessions').all()).results).toEqual([{ kind: 'link' }]);
});

test('signing out ends that sign-in alone', async () => {
  const [leaving, staying] = [await browser(), await browser()];
  expect((await call('DELETE', SESSION, undefined, leaving)).headers.get('set-cookie')).toContain('Max-Age=0');
  expect([(await whoIs(leaving)).status, (await whoIs(staying)).status]).toEqual([401, 200]);
});

test('revoking a token ends its sign-ins and its links', async () => {
  const token = await tokenFor('admin', 'old');
  const [as, code] = [await browser({ token }), await newCode(token)];
  await ok('DELETE', '/api/tokens/old');
  expect([(await whoIs(as)).status, (await signIn({ code })).status]).toEqual([401, 401]);
});

/** A read's status, and the tables that it asked for, in order. */
async function spiedRead(as, path) {
  const tables = [];
  const prepare = (sql) => {
    tables.push(/from "(\w+)"/.exec(sql)[1]);
    return env.DB.prepare(sql);
  };
  const response = await worker.fetch(new Request(ORIGIN + path, as), { ...env, DB: { prepare } });
  await response.body.cancel();
  return [response.status, tables];
}

test.each(['', '/stream'])('a read of a job%s goes beside the check of a known sign-in, and obeys it', async (rest) => {
  const path = `${JOBS}/${(await submit()).id}${rest}`;
  const as = await browser({ token: await tokenFor('client', 'phone') });
  const firstOf = async () => {
    const [status, [table]] = await spiedRead(as, path);
    return [status, table];
  };
  expect([await firstOf(), await firstOf()]).toEqual([
    [200, 'sessions'],
    [200, 'jobs'],
  ]);
  await ok('DELETE', '/api/tokens/phone');
  expect(await firstOf()).toEqual([401, 'jobs']);
  expect(await spiedRead(as, path)).toEqual([401, ['sessions']]);
});

test('a read has the role that its sign-in has now', async () => {
  const as = await browser({ token: await tokenFor('admin', 'desk') });
  expect((await call('GET', '/api/tokens', undefined, as)).status).toBe(200);
  await env.DB.prepare("UPDATE tokens SET role = 'client'").run();
  expect((await call('GET', '/api/tokens', undefined, as)).status).toBe(403);
});

test('changing BIFROST_TOKEN ends a sign-in', async () => {
  const { headers } = await browser();
  const statusWith = async (BIFROST_TOKEN) =>
    (await worker.fetch(new Request(ORIGIN + SESSION, { headers }), { ...env, BIFROST_TOKEN })).status;
  expect([await statusWith(ADMIN), await statusWith('another')]).toEqual([200, 401]);
});

test.each([{ origin: 'https://other.test' }, { origin: 'https://plane.test:8443' }, { origin: 'null' }, {}])(
  'a cookie neither writes nor opens a socket with the headers %j',
  async (headers) => {
    const as = await browser();
    expect((await call('POST', JOBS, session(), changed(as, headers))).status).toBe(403);
    expect((await call('GET', FEED_PATH, undefined, changed(as, { ...headers, upgrade: 'websocket' }))).status).toBe(
      403,
    );
    expect((await ok('GET', JOBS, undefined, changed(as, {}))).jobs).toEqual([]);
  },
);

test('another origin cannot sign a browser in', async () => {
  expect((await signIn({ token: ADMIN }, 'https://other.test')).status).toBe(403);
});

test('the feed tells of a new job, and closes when its token is revoked', async () => {
  const as = await browser({ token: await tokenFor('client', 'phone') });
  const webSocket = await openSocket(FEED_PATH, changed(as, { origin: ORIGIN }));
  const next = (type) => new Promise((resolve) => webSocket.addEventListener(type, resolve));
  const [message, closed] = [next('message'), next('close')];
  const { id } = await submit();
  expect(JSON.parse((await message).data)).toMatchObject({ type: 'news', jobs: [{ id, status: 'pending' }] });
  await ok('DELETE', '/api/tokens/phone');
  expect((await closed).code).toBe(1008);
});

test('the feed closes, and tells nothing more, once its sign-in has ended', async () => {
  const as = await browser({ token: ADMIN });
  const webSocket = await openSocket(FEED_PATH, changed(as, { origin: ORIGIN }));
  const first = new Promise((resolve) => {
    for (const type of ['message', 'close']) webSocket.addEventListener(type, resolve);
  });
  await pass(31 * 24 * HOUR);
  await submit();
  expect(await first).toMatchObject({ type: 'close', code: 1008 });
});
