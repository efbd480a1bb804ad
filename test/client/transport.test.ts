import { expect, test } from 'vitest';
import { createClient, PlaneUnreachable, Problem } from '../../src/client/client.ts';
import { planeUrl } from '../../src/client/transport.ts';
import { drop, hang, json, refuse, reply, scriptedServer } from './scripted-server.ts';

const JOB = { id: 'j1', payload: {} };
const REQUEST = { type: 'session', payload: { prompt: 'Go' } };

const cutShort = (response) => {
  response.writeHead(201, { 'content-type': 'application/json' }).write('{"id":', () => response.destroy());
};

test.each([
  ['submit', (jobs) => jobs.submit(REQUEST)],
  ['resume', (jobs) => jobs.resume('j0', { prompt: 'More' })],
  ['retry', (jobs) => jobs.retry('j0')],
])('%s outlasts a 503, a dropped connection and half an answer under one idempotency key', async (_name, call) => {
  const { url, requests } = await scriptedServer(refuse('unavailable'), drop, cutShort, json(JOB, 201));
  const { jobs } = createClient({ url, token: 'secret' });
  expect(await call(jobs)).toEqual(JOB);
  await call(jobs);

  const keys = requests.map(({ headers }) => headers['idempotency-key']);
  expect(keys).toEqual([keys[0], keys[0], keys[0], keys[0], expect.not.stringMatching(keys[0])]);
  expect(requests[0].headers.authorization).toBe('Bearer secret');
});

test('a write that cannot be repeated safely is sent once', async () => {
  const { url, requests } = await scriptedServer(drop);
  await expect(createClient({ url }).tokens.create({ role: 'client', name: 'ci' })).rejects.toThrow(
    `Cannot reach the plane at ${url}: the connection was dropped.`,
  );
  expect(requests).toHaveLength(1);
});

test.each(['not_found', 'unauthorized', 'not_configured'])(
  'the refusal %s is thrown as it is, at once',
  async (code) => {
    const { url, requests } = await scriptedServer(refuse(code, 'Because.'));
    const error = await createClient({ url })
      .jobs.get('x')
      .catch((error) => error);
    expect(error).toBeInstanceOf(Problem);
    expect([error.code, error.message, requests.length]).toEqual([code, 'Because.', 1]);
  },
);

test('a plane that is down is named with its URL', async () => {
  const { url, close } = await scriptedServer(hang);
  await close();
  const error = await createClient({ url })
    .health()
    .catch((error) => error);
  expect(error).toBeInstanceOf(PlaneUnreachable);
  expect(error.message).toBe(`Cannot reach the plane at ${url}: connection refused.`);
});

test('a server that never answers is given up on after one wait', async () => {
  const { url } = await scriptedServer(hang);
  await expect(createClient({ url, timeoutMs: 50 }).health()).rejects.toThrow('no answer in 0.05 s.');
});

test.each([
  ['a web page', reply(200, 'text/html', '<html>'), 'with text/html'],
  ['a plain 404', reply(404, 'text/plain', 'Nope'), 'HTTP 404'],
  ["another API's error", json({ type: 7, code: 'x', detail: 'y' }, 400), 'HTTP 400'],
  ["another API's data", json({ jobs: [] }), 'with JSON of another kind'],
  ['null', json(null), 'with JSON of another kind'],
  ['a redirect', (response) => response.writeHead(302, { location: '/login' }).end(), 'with a redirect to /login'],
])('a server that answers %s is not a plane', async (_name, answer, words) => {
  const { url, requests } = await scriptedServer(answer);
  await expect(createClient({ url }).jobs.page()).rejects.toThrow(
    `${url} is not a Bifrost plane: it answered ${words}. Check the URL.`,
  );
  expect(requests).toHaveLength(1);
});

test('the iterator follows the cursor with the same filter', async () => {
  const { url, requests } = await scriptedServer(
    json({ jobs: [{ id: 'a' }, { id: 'b' }], nextCursor: '7' }),
    json({ jobs: [{ id: 'c' }], nextCursor: null }),
  );
  const ids = [];
  for await (const { id } of createClient({ url }).jobs.all({ status: ['done', 'failed'], q: 'a&b' })) ids.push(id);
  expect(ids).toEqual(['a', 'b', 'c']);
  expect(requests.map((request) => request.url)).toEqual([
    '/api/remote-jobs?status=done%2Cfailed&q=a%26b',
    '/api/remote-jobs?status=done%2Cfailed&q=a%26b&cursor=7',
  ]);
});

test('an id stays one segment of the path', async () => {
  const { url, requests } = await scriptedServer(json(JOB));
  const { jobs } = createClient({ url });
  await jobs.get('../tokens?x');
  expect(requests[0].url).toBe('/api/remote-jobs/..%2Ftokens%3Fx');
  expect(() => jobs.cancel('..')).toThrow('is not an id');
  expect(() => jobs.cancel('')).toThrow('is not an id');
});

test('a token that cannot be a header is refused without being quoted', () => {
  expect(() => createClient({ url: 'http://127.0.0.1', token: 'top\nsecret' })).toThrow(
    /^(?!.*secret).*Copy it again/s,
  );
});

test('a URL has one spelling', () => {
  expect([' HTTPS://Plane.Example/ ', 'localhost:4003', 'http://a.example:80/under/'].map(planeUrl)).toEqual([
    'https://plane.example',
    'http://localhost:4003',
    'http://a.example/under',
  ]);
  expect(() => planeUrl('plane.example:4003')).toThrow('must start with http:// or https://');
  expect(() => planeUrl('https://me:pw@plane.example')).toThrow('cannot hold a user name');
});
