import { Validator } from '@cfworker/json-schema';
import { expect, test, vi } from 'vitest';
import worker from '../../src/worker/index.ts';
import { connectGitHub, deliver } from './forges/on-github.ts';
import { liveIn, startRun } from './lived-in-plane.ts';
import { ADMIN, call, HOUR, heartbeat, JOBS, ok, pass, session, submit, useEmptyPlane, wipe } from './plane.ts';
import { startedOn } from './talk/talking.ts';

useEmptyPlane();

/** Records every request that the plane answers from now on. */
function recordRequests() {
  const recorded = [];
  const { fetch } = worker;
  vi.spyOn(worker, 'fetch').mockImplementation(async (request, env) => {
    const sent = await request.clone().text();
    const response = await fetch(request, env);
    const { pathname: path, searchParams } = new URL(request.url);
    const { status, headers } = response;
    const type = headers.get('content-type').split(';')[0];
    const answer = await response.clone().text();
    recorded.push({
      method: request.method.toLowerCase(),
      path,
      query: [...searchParams.keys()],
      sent,
      status,
      type,
      answer,
    });
    return response;
  });
  return recorded;
}

/** Makes requests from lines such as `GET /health`, each with a body or none. */
async function visit(...requests) {
  for (const [line, body] of requests.map((request) => [request].flat())) {
    await ok(...line.split(' '), body);
  }
}

async function visitChanges({ done }) {
  const change = `/api/changes/${done.id}`;
  const comment = await ok('POST', `${change}/comments`, { path: 'a.ts', line: 1, body: 'Why?' });
  await visit(
    'GET /api/changes?state=all',
    ...['', '/why', '/diff'].map((view) => `GET ${change}${view}`),
    `DELETE ${change}/comments/${comment.id}`,
    [`POST ${change}/seen`, { jobId: done.id, files: { 'a.ts': 'v1' } }],
    [`POST ${change}/land`, { method: 'squash' }],
    ['POST /api/changes/land', { ids: [done.id] }],
    `DELETE ${change}/land`,
    `POST ${change}/discard`,
    `POST ${change}/restore`,
    [`POST ${change}/revise`, {}],
  );
}

async function visitJobs({ done, running, later, pending }) {
  const job = `${JOBS}/${done.id}`;
  await visit(
    ...['', '/diff', '/events', '/log', '/why', '/stream'].map((view) => `GET ${job}${view}`),
    `GET ${job}/parts/${done.payload.attachments[0].parts[0]}`,
    `GET /jobs/${running.id}`,
    `GET /jobs/${done.id}/stream`,
    `GET ${JOBS}?limit=3`,
    `GET ${JOBS}?id=${done.id}`,
    [`POST ${JOBS}`, [session(), session({ payload: { verify: 'npm test', budget: { costUsd: 1 } } })]],
    [`POST ${job}/resume`, { prompt: 'Go on' }],
    [`POST ${job}/retry`, {}],
    [`POST ${JOBS}/${later.id}/edit`, { priority: 1, scheduledAt: null }],
    [`PATCH ${JOBS}/${pending.id}`, { status: 'running', runner: 'desktop' }],
    [`PATCH ${JOBS}?id=${pending.id}`, { status: 'rate_limited', retryAt: '2099-02-01T00:00:00Z' }],
    [`POST ${JOBS}/${pending.id}/resume`, {}],
    `DELETE ${JOBS}/${pending.id}`,
    `DELETE /jobs/${later.id}`,
    `DELETE ${JOBS}?id=${later.id}`,
  );
}

async function visitTalk({ runner, running }) {
  const job = `${JOBS}/${running.id}`;
  await runner.report(running, { question: { id: 'q', kind: 'permission', text: 'ls', options: [] } });
  await runner.failWith(await startedOn(runner), 'permission', {}, { work: { denied: ['ls'] } });
  await visit(
    [`POST ${job}/messages`, { text: 'Use tabs' }],
    `GET ${job}/messages`,
    'GET /api/inbox',
    'GET /api/storage',
    [`POST ${job}/answer`, { questionId: 'q', allow: true, scope: 'job', all: true }],
    ['POST /api/inbox/dismiss', { all: true }],
  );
}

async function visitRuns({ runner, run: { runId } }) {
  const run = `/api/runs/${runId}`;
  await visit(
    'GET /api/runs',
    ...['', '/why', '/events', '/verify', '/tasks', '/tasks/build', '/tasks/ship'].map((view) => `GET ${run}${view}`),
    [`POST ${run}/tasks/ship/result`, { status: 'ok', value: { by: 'me' } }],
    `POST ${run}/rebuild`,
    `DELETE ${run}`,
  );
  const failing = await startRun(runner);
  await failing.say([{ type: 'failed', error: 'It broke', effectIds: [] }]);
  await visit([`POST /api/runs/${failing.runId}/iterate`, {}]);
}

async function visitTheRest({ runner }) {
  await runner.failWith({ id: [...runner.held.keys()][0] }, 'rate_limit');
  await heartbeat({ runner: 'spare' });
  await visit(
    ...['runners', 'runners/laptop', 'tokens', 'settings', 'schedules', 'notifications'].map(
      (path) => `GET /api/${path}`,
    ),
    ...['session', 'overview', 'report', 'usage', 'openapi.json'].map((path) => `GET /api/${path}`),
    'GET /health',
    'GET /metrics',
    [`POST /api/runners/laptop/release`, {}],
    'POST /api/runners/laptop/drain',
    'DELETE /api/runners/laptop/drain',
    'DELETE /api/tokens/ci',
    'POST /api/schedules/yearly/run',
    'GET /api/schedules/yearly',
    ['PATCH /api/schedules/yearly', { paused: true }],
    'DELETE /api/schedules/yearly',
    ['PATCH /api/notifications/phone', { format: 'ntfy' }],
    'POST /api/notifications/phone/test',
    'DELETE /api/notifications/phone',
    'GET /api/loops',
    'GET /api/loops/chat',
    ['POST /api/loops/chat/rounds', { round: 1, promised: false, fingerprint: 'b' }],
    'DELETE /api/loops/chat',
    ['POST /api/session', { token: ADMIN }],
    'DELETE /api/session',
  );
  await pass(HOUR);
  await visit('DELETE /api/runners/spare');
}

async function visitForges() {
  const on = await connectGitHub();
  const { id, webhookUrl, webhookSecret } = await on.add();
  const pull = await on.pullRequest();
  await deliver(webhookUrl, webhookSecret, '');
  await visit(`POST /api/changes/${pull.id}/pull-request`, 'GET /api/forges', `DELETE /api/forges/${id}`);
}

async function visitArchive() {
  const { manifest, tables } = await ok('GET', '/api/export');
  await visit('GET /api/export/events?after=0&through=5');
  await wipe();
  await visit(
    ['POST /api/import', manifest],
    'DELETE /api/import',
    ['POST /api/import', manifest],
    [`POST /api/import/${manifest.id}/pages?number=0`, { table: 'tokens', rows: tables.tokens.live.rows }],
    [`POST /api/import/${manifest.id}/finish`, { pages: 1 }],
  );
}

/** The document leaves room for later fields, but today's answers must have none that it does not name. */
const closed = (document) =>
  JSON.parse(JSON.stringify(document), (_, value) =>
    value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
  );

test('every operation answers as the OpenAPI document says, and takes what it says', async () => {
  const { paths, components } = closed(await ok('GET', '/api/openapi.json'));
  const faultsOf = (schema, text) =>
    new Validator(structuredClone({ ...schema, components }), '2020-12').validate(JSON.parse(text)).errors;
  const recorded = recordRequests();
  const plane = await liveIn();
  for (const tour of [visitTalk, visitChanges, visitJobs, visitRuns, visitTheRest, visitForges, visitArchive])
    await tour(plane);
  await call('POST', JOBS, { type: 'sesion' });
  await call('GET', `${JOBS}/${(await submit()).id}`, undefined, { token: 'unknown' });

  const unanswered = new Set(Object.values(paths).flatMap((methods) => Object.values(methods)));
  for (const { method, path, query, sent, status, type, answer } of recorded) {
    if (path.startsWith('/api/internal/')) continue;
    const template = Object.keys(paths).find((each) => new RegExp(`^${each.replace(/\{\w+\}/g, '[^/]+')}$`).test(path));
    const operation = paths[template][method];
    const what = `${method} ${path} (${status})`;
    const { schema } = (operation.responses[status] ?? operation.responses.default).content[type] ?? {};
    expect(schema, `${what} as ${type}`).toBeDefined();
    if (type.endsWith('json')) expect(faultsOf(schema, answer), what).toEqual([]);
    if (status >= 300) continue;
    if (sent) expect(faultsOf(operation.requestBody.content['application/json'].schema, sent), what).toEqual([]);
    expect(operation.parameters.map(({ name }) => name)).toEqual(expect.arrayContaining(query));
    unanswered.delete(operation);
  }
  expect(
    [...unanswered].map(({ operationId }) => operationId),
    'operations that the tour leaves out',
  ).toEqual([]);
});
