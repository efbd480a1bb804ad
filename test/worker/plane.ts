// The plane as tests see it: the real Worker, D1 and Durable Object, with a clock that the test moves.
import {
  abortAllDurableObjects,
  applyD1Migrations,
  reset,
  runDurableObjectAlarm,
  runInDurableObject,
} from 'cloudflare:test';
import { env } from 'cloudflare:workers';
import { afterAll, afterEach, beforeEach, expect, vi } from 'vitest';
import worker from '../../src/worker/index.ts';

export const ADMIN = 'test-admin-token';
export const JOBS = '/api/remote-jobs';
export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** Far ahead, so that no alarm rings unless the test moves the clock to it. */
const START = Date.parse('2099-01-01T00:00:00Z');

export async function wipe() {
  // A reset passes over a database that has not been used since an eviction.
  await env.DB.exec('SELECT 1');
  await reset();
  await applyD1Migrations(env.DB, env.MIGRATIONS);
}

/** Workerd prints an exception for each socket that is still open when its Durable Object is reset. */
const hangUp = () =>
  runInDurableObject(coordinator(), (_, state) => {
    for (const socket of state.getWebSockets()) socket.close();
  });

/** Gives each test of the file an empty plane. */
export function useEmptyPlane() {
  beforeEach(async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: START });
    await wipe();
  });
  afterEach(async () => {
    vi.restoreAllMocks();
    await hangUp();
    vi.useRealTimers();
  });
  afterAll(() => void vi.unstubAllGlobals());
}

export const coordinator = () => env.COORDINATOR.getByName('coordinator');
export const alarmTime = () => runInDurableObject(coordinator(), (_, state) => state.storage.getAlarm());
export const evictCoordinator = abortAllDurableObjects;
export const inMs = (ms) => new Date(Date.now() + ms).toISOString();

/** Lets time pass on a plane that is up: each alarm on the way rings when it is due. */
export async function pass(ms) {
  const end = Date.now() + ms;
  for (let at = await alarmTime(); at !== null && at <= end; at = await alarmTime()) {
    vi.setSystemTime(Math.max(at, Date.now()));
    await runDurableObjectAlarm(coordinator());
  }
  vi.setSystemTime(end);
}

/** Lets time pass on a plane that is down, then brings it back. */
export async function outage(ms) {
  await evictCoordinator();
  vi.setSystemTime(Date.now() + ms);
  await runDurableObjectAlarm(coordinator());
}

export function send(method, path, body, { token = ADMIN, headers = {} } = {}) {
  const request = new Request(`https://plane.test${path}`, {
    method,
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body:
      body === undefined || typeof body === 'string' || body instanceof ReadableStream ? body : JSON.stringify(body),
  });
  return worker.fetch(request, env);
}

export async function openSocket(path, { headers, ...options } = {}) {
  const { webSocket } = await send('GET', path, undefined, {
    ...options,
    headers: { ...headers, upgrade: 'websocket' },
  });
  // A Durable Object that closes a socket waits for no answer, and workerd prints an exception for one that comes.
  webSocket.accept({ allowHalfOpen: true });
  return webSocket;
}

export async function call(...request) {
  const response = await send(...request);
  const text = await response.text();
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

/** The body of a request that must succeed. */
export async function ok(...request) {
  const { status, body } = await call(...request);
  expect(status, JSON.stringify(body)).toBeLessThan(300);
  return body;
}

export const session = ({ payload, ...more } = {}) => ({
  type: 'session',
  payload: { prompt: 'Fix it', ...payload },
  ...more,
});

export const submit = (more) => ok('POST', JOBS, session(more));
export const show = ({ id }) => ok('GET', `${JOBS}/${id}`);
export const statusOf = async (job) => (await show(job)).status;
export const why = ({ id }) => ok('GET', `${JOBS}/${id}/why`);
export const log = ({ id }) => ok('GET', `${JOBS}/${id}/log`);
export const history = async ({ id }) => (await ok('GET', `${JOBS}/${id}/events`)).events;
export const patch = ({ id }, body, options) => call('PATCH', `${JOBS}/${id}`, body, options);
export const claim = async (job, runner) => (await patch(job, { status: 'running', runner })).body;
export const heartbeat = (body) => ok('POST', `${JOBS}?heartbeat=1`, body);
export const runnerNamed = (name) => ok('GET', `/api/runners/${name}`);
export const tokenFor = async (role, name = role) => (await ok('POST', '/api/tokens', { role, name })).token;

/** The test's database, in the form that a script on Node has it. */
export async function runSql(...statements) {
  const answers = await env.DB.batch(statements.map(([sql, ...parameters]) => env.DB.prepare(sql).bind(...parameters)));
  return answers.map(({ results }) => results);
}
