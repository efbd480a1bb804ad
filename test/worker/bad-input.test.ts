import fc from 'fast-check';
import { expect, test } from 'vitest';
import { call, JOBS, ok, session, submit, useEmptyPlane } from './plane.ts';

useEmptyPlane();

const withPayload = (payload) => session({ payload });

test.each(
  [
    ['{"type": "session",', 'The body is not JSON'],
    ['', 'type is required. Allowed: session, research, autopilot, workflow, clara.'],
    ['null', 'The job must be an object, not null.'],
    ['[]', 'needs at least 1'],
    [`${'['.repeat(100_000)}${']'.repeat(100_000)}`, 'nested more than 64 levels'],
    [session({ type: 'sesion' }), 'type cannot be "sesion". Did you mean "session"? Allowed: session, research,'],
    [session({ priorty: 1 }), 'The job has no field "priorty". Did you mean "priority"?'],
    [session({ scheduled_at: 'x' }), 'Did you mean "scheduledAt"?'],
    [{ type: 'session', payload: { promt: 'x' } }, 'payload has no field "promt". Did you mean "prompt"?'],
    [{ type: 'session' }, 'payload is required.'],
    [{ type: 'session', prompt: 'x' }, 'The job has no field "prompt". That belongs in payload.'],
    [session({ scheduledAt: '9999-12-31T23:59:59-05:00' }), 'not "9999-12-31T23:59:59-05:00"'],
    [{ type: 'research', payload: {} }, 'payload.topic is required: a research job needs topic or prompt.'],
    [{ type: 'clara', payload: { mode: 'dust' } }, 'Allowed: sweep, tidy, archive, focus, align.'],
    [{ type: 'research', payload: { topic: 'x', permissions: 'edit' } }, 'a research job is read-only'],
    [{ type: 'research', payload: { topic: 'x', backend: 'shell' } }, 'cannot be "shell" for a research job'],
    [withPayload({ prompt: ' \n' }), 'payload.prompt is empty.'],
    [withPayload({ modle: 'opus' }), 'Did you mean "model"?'],
    [withPayload({ worktree: { brnch: 'x' } }), 'payload.worktree has no field "brnch". Did you mean "branch"?'],
    [withPayload({ worktree: { base: '--upload-pack=x' } }), 'payload.worktree.base cannot be "--upload-pack=x"'],
    [withPayload({ verify: ' ' }), 'payload.verify is empty.'],
    [withPayload({ verify: { rounds: 2 } }), 'payload.verify command is required.'],
    [withPayload({ budget: { costUsd: '2,50' } }), 'must be an amount in US dollars'],
    [session({ inherit: ['output'] }), 'inherit needs after'],
    [withPayload({ prompt: 7 }), 'payload.prompt must be text, not 7.'],
    [withPayload({ depth: 'deep' }), 'payload.depth does not belong to a session job'],
    [withPayload({ backend: 'claud' }), 'Did you mean "claude"?'],
    [withPayload({ backend: 'shell', model: 'opus' }), 'means nothing to the shell backend'],
    [withPayload({ model: '--yolo' }), 'payload.model cannot be "--yolo"'],
    [withPayload({ resumeSessionId: '-x' }), 'payload.resumeSessionId cannot be "-x"'],
    [withPayload({ cwd: '~/app' }), 'payload.cwd must be an absolute path'],
    [withPayload({ project: 'app', cwd: '../other' }), 'stays inside the project'],
    [withPayload({ timeoutSeconds: 0 }), 'must be a whole number from 1 to 604800, not 0.'],
    [withPayload({ prompt: 'x'.repeat(1_300_000) }), 'the limit is 1100000'],
    [session({ scheduledAt: '2099-03-01 22:00' }), 'scheduledAt must be an ISO 8601 time with its zone'],
    [session({ scheduledAt: '2099-02-30T10:00:00Z' }), 'scheduledAt must be an ISO 8601 time'],
    [Array(1001).fill(session()), 'at most 1000 entries'],
  ].map(([body, detail]) => ({ body, detail })),
)('a bad job is refused with: $detail', async ({ body, detail }) => {
  const response = await call('POST', JOBS, body);
  expect(response.headers.get('content-type')).toBe('application/problem+json');
  expect(response).toMatchObject({ status: 400, body: { status: 400, detail: expect.stringContaining(detail) } });
});

test.each([
  ['status=runing', 'Did you mean "running"?'],
  ['stauts=done', 'The query has no field "stauts". Did you mean "status"?'],
  ['limit=201', 'limit must be a whole number from 1 to 200'],
  ['cursor=abc', 'nextCursor of an earlier page'],
])('the query %s is refused', async (query, detail) => {
  expect(await call('GET', `${JOBS}?${query}`)).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining(detail) },
  });
});

test('a body past the limit is refused, whether or not it states its length', async () => {
  const body = JSON.stringify(withPayload({ prompt: 'x'.repeat(1_500_000) }));
  const streamed = new Response(body).body.pipeThrough(new TransformStream());
  for (const sent of [body, streamed]) {
    expect(await call('POST', JOBS, sent)).toMatchObject({ status: 413, body: { code: 'too_large' } });
  }
});

test("JSON works with curl's default content type, a byte order mark, other letter cases and nulls", async () => {
  const typed = { type: 'Session', payload: { prompt: 'a=b&c', backend: ' CODEX ', model: null }, priority: '5' };
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  expect(await ok('POST', JOBS, `\uFEFF${JSON.stringify(typed)}\r\n`, { headers })).toMatchObject({
    type: 'session',
    payload: { prompt: 'a=b&c', backend: 'codex' },
    priority: 5,
  });
});

test.each([
  '2099-03-01T22:00:00Z',
  '2099-03-01 23:00+01:00',
  '2099-03-01t22:00z',
  '2099-03-01 17:00:00 -0500',
  '2099-03-01 22:00 UTC',
])('%s is understood', async (scheduledAt) =>
  expect((await submit({ scheduledAt })).scheduledAt).toBe('2099-03-01T22:00:00.000Z'),
);

test('an unknown route, method or id gets a problem document', async () => {
  expect(await call('GET', '/api/jobs')).toMatchObject({ status: 404, body: { code: 'not_found' } });
  const wrongMethod = await call('PUT', JOBS);
  expect([wrongMethod.status, wrongMethod.headers.get('allow')]).toEqual([405, 'POST, GET, PATCH, DELETE']);
  for (const id of ['nope', '%25', '%00', '%E0%A4%A', 'x'.repeat(5000)]) {
    expect(await call('GET', `${JOBS}/${id}`)).toMatchObject({ status: 404, body: { code: 'not_found' } });
  }
});

test('no JSON whatever gets a 500', async () => {
  const { id } = await submit();
  const names = [
    'type',
    'payload',
    'prompt',
    'status',
    'retryAt',
    'runner',
    'labels',
    'role',
    'name',
    'output',
    '__proto__',
  ];
  const leaf = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('session', 'running', 'failed', 'client'));
  const object = (value) => fc.dictionary(fc.constantFrom(...names), value, { maxKeys: 3 });
  const target = fc.constantFrom(
    ['POST', JOBS],
    ['POST', `${JOBS}?heartbeat=1`],
    ['PATCH', `${JOBS}/${id}`],
    ['POST', `${JOBS}/${id}/resume`],
    ['POST', '/api/tokens'],
    ['PATCH', '/api/settings'],
    ['POST', '/api/internal/exchange'],
  );
  await fc.assert(
    fc.asyncProperty(target, fc.oneof(leaf, object(fc.oneof(leaf, object(leaf)))), async ([method, path], body) => {
      expect((await call(method, path, JSON.stringify(body))).status).toBeLessThan(500);
    }),
    { seed: 1, numRuns: 300 },
  );
});
