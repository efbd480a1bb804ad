import { createExecutionContext } from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { expect, test } from 'vitest';
import { FEATURES } from '../../src/worker/features.ts';
import { routesOf } from '../../src/worker/http/app.ts';
import worker from '../../src/worker/index.ts';
import { ADMIN, call, claim, JOBS, ok, patch, session, submit, tokenFor, useEmptyPlane } from './plane.ts';
import { ScriptedRunner } from './scripted-runner.ts';

useEmptyPlane();

const everyRoute = routesOf(FEATURES).flatMap(({ spec }) =>
  spec.paths.map((path) => [spec.method.toUpperCase(), path.replace(/\{\w+\}/g, 'x')]),
);

async function withVariables(variables, method, path) {
  const request = new Request(`https://plane.test${path}`, { method, headers: { authorization: `Bearer ${ADMIN}` } });
  const response = await worker.fetch(request, { ...env, ...variables }, createExecutionContext());
  return { status: response.status, body: await response.json() };
}

test('every route but /health needs a token that the plane knows', async () => {
  for (const [method, path] of everyRoute) {
    for (const token of [null, 'wrong']) {
      const { status } = await call(method, path, undefined, { token });
      expect([method, path, status]).toEqual([method, path, path === '/health' ? 200 : 401]);
    }
  }
});

test.each([undefined, '', ' '])(
  'a plane whose admin token is %j refuses everything and says why',
  async (BIFROST_TOKEN) => {
    for (const [method, path] of everyRoute) {
      expect(await withVariables({ BIFROST_TOKEN }, method, path)).toMatchObject({
        status: 503,
        body: { code: 'not_configured', detail: expect.stringContaining('wrangler secret put BIFROST_TOKEN') },
      });
    }
  },
);

test('a bad variable is named', async () => {
  const { body } = await withVariables({ BIFROST_HEARTBEAT_SECONDS: 'often' }, 'GET', '/health');
  expect(body.detail).toContain('BIFROST_HEARTBEAT_SECONDS must be a number from 0.1 to 3600, not "often".');
});

test('a token is shown once and stored hashed', async () => {
  const token = await tokenFor('client', 'phone');
  const { tokens } = await ok('GET', '/api/tokens');
  expect(tokens).toMatchObject([{ name: 'phone', role: 'client', revokedAt: null }]);
  expect(JSON.stringify([tokens, await env.DB.prepare('SELECT * FROM tokens').first()])).not.toContain(token.slice(3));
});

test('revoking a token refuses it at once, closes its socket and turns its runner offline', async () => {
  const runner = new ScriptedRunner('a', {}, { token: await tokenFor('runner', 'a') });
  await runner.connect();
  await ok('DELETE', '/api/tokens/a');
  expect((await runner.closed).code).toBe(1008);
  expect(await runner.attempt()).toMatchObject({ status: 401, body: { detail: expect.stringContaining('revoked') } });
  expect(await ok('GET', '/api/runners/a')).toMatchObject({ online: false });
});

test('a runner that has moved on to another token stays online when the old one is revoked', async () => {
  const [old, { token }] = [
    await ok('POST', '/api/tokens', { role: 'runner', name: 'a' }),
    await ok('POST', '/api/tokens', { role: 'runner', name: 'a' }),
  ];
  await new ScriptedRunner('a', {}, { token }).connect();
  await ok('DELETE', `/api/tokens/${old.id}`);
  expect(await ok('GET', '/api/runners/a')).toMatchObject({ online: true });
});

test("a client's token submits, reads and cancels, but cannot PATCH, act as a runner or administer", async () => {
  const as = { token: await tokenFor('client') };
  const job = await ok('POST', JOBS, session(), as);
  const forbidden = [
    ['PATCH', `${JOBS}/${job.id}`, { status: 'running' }],
    ['POST', `${JOBS}?heartbeat=1`, undefined],
    ['POST', `${JOBS}/${job.id}/parts`, { data: 'AAAA' }],
    ['POST', '/api/internal/exchange', new ScriptedRunner().message()],
    ['GET', '/api/internal/socket?runner=a', undefined],
    ['POST', '/api/internal/looks', { runner: 'a', jobId: 'any', seen: { patch: '' } }],
    ['POST', '/api/tokens', { role: 'admin', name: 'mine' }],
    ['PATCH', '/api/settings', { defaultBackend: 'codex' }],
  ];
  for (const request of forbidden) expect((await call(...request, as)).body.code).toBe('forbidden');
  expect((await ok('GET', JOBS, undefined, as)).jobs).toHaveLength(1);
  expect(await ok('DELETE', `/jobs/${job.id}`, undefined, as)).toMatchObject({ status: 'cancelled' });
});

test("a runner's token acts only for that runner, its jobs and those it could claim", async () => {
  const as = { token: await tokenFor('runner', 'a') };
  const open = await submit({ title: 'open' });
  const mine = await submit({ title: 'mine' });
  const theirs = await claim(await submit(), 'b');
  const pinned = await submit({ runner: 'b' });
  expect((await patch(mine, { status: 'running' }, as)).body).toMatchObject({ runnerName: 'a' });

  expect((await ok('GET', JOBS, undefined, as)).jobs.map((job) => job.title)).toEqual(['mine', 'open']);
  expect((await ok('GET', '/api/runners', undefined, as)).runners).toMatchObject([{ name: 'a' }]);
  expect(await ok('GET', `${JOBS}/${open.id}`, undefined, as)).toEqual(open);
  const forbidden = [
    ...['', '/log', '/events', '/why', '/stream'].map((view) => ['GET', `${JOBS}/${theirs.id}${view}`, undefined]),
    ['GET', `${JOBS}?id=${pinned.id}`, undefined],
    ['PATCH', `${JOBS}/${theirs.id}`, { status: 'done', leaseToken: theirs.leaseToken }],
    ['PATCH', `${JOBS}/${open.id}`, { status: 'failed' }],
    ['PATCH', `${JOBS}/${open.id}`, { status: 'running', runner: 'b' }],
    ['POST', `${JOBS}?heartbeat=1`, { runner: 'b' }],
    ['POST', '/api/internal/exchange', new ScriptedRunner('b').message()],
    ['POST', '/api/internal/looks', { runner: 'b', jobId: 'any', seen: { patch: '' } }],
    ['POST', '/api/runners/b/release', undefined],
    ['POST', JOBS, session()],
    ['POST', `${JOBS}/${mine.id}/messages`, { text: 'Go on' }],
    ['POST', `${JOBS}/${mine.id}/answer`, { questionId: 'q', allow: true }],
    ['GET', `${JOBS}/${theirs.id}/messages`, undefined],
    ['GET', '/api/inbox', undefined],
    ['POST', '/api/inbox/dismiss', { all: true }],
    ['POST', '/api/uploads', { data: 'AAAA' }],
    ['DELETE', `/jobs/${open.id}`, undefined],
  ];
  for (const request of forbidden)
    expect([request, (await call(...request, as)).body.code]).toEqual([request, 'forbidden']);
  expect((await patch(pinned, { status: 'running' }, as)).status).toBe(409);
  expect((await patch(mine, { status: 'done' }, as)).status).toBe(200);
});
