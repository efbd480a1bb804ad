// Bifrost beside three job queues and the bare platform: a client POSTs a job, and another process completes it.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSandbox } from '../../test/e2e/harness.ts';
import { median, now, repeat, rounded, timed, verdict } from '../figures.ts';
import { startServers } from '../peers/servers.ts';
import { SYSTEMS } from '../systems.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const NAMES = process.env.BENCH_SYSTEMS?.split(',') ?? Object.keys(SYSTEMS);
const CLIENTS = 32;
const JOBS = 5000;

/** Every system gets the same body. The time of sending is the start of its 200-byte prompt. */
const job = () => ({ type: 'session', payload: { backend: 'shell', prompt: `${now()}`.padEnd(200, ' x') } });

async function measure({ port, token = '', worker }) {
  const options = {
    host: '127.0.0.1',
    port,
    method: 'POST',
    path: '/api/remote-jobs',
    // An idle connection is dropped before a server would close it under a request.
    agent: new Agent({ keepAlive: true, timeout: 2000 }),
  };
  const post = (body) =>
    new Promise((resolve, reject) => {
      request({ ...options, headers: { authorization: `Bearer ${token}` } }, (response) => {
        if (response.statusCode !== 201) reject(new Error(`A job was answered with ${response.statusCode}.`));
        response.resume().on('end', resolve);
      })
        .on('error', reject)
        .end(JSON.stringify(body));
    });

  async function jobsPerSecond(total: number, perRequest: number) {
    let [sent, started] = [0, 0];
    const allStarted = new Promise((resolve) => worker.on('message', () => ++started === total && resolve(null)));
    const client = async () => {
      while (sent < total) {
        sent += perRequest;
        await post(perRequest === 1 ? job() : Array.from({ length: perRequest }, job));
      }
    };
    const ms = await timed(() => Promise.all([allStarted, ...Array.from({ length: CLIENTS }, client)]));
    worker.removeAllListeners('message');
    await sleep(500);
    return (total / ms) * 1000;
  }

  // The first jobs only warm each system's compiler and caches.
  await jobsPerSecond(2000, 1);
  const waits = await repeat(200, async () => {
    const [[waited]] = await Promise.all([once(worker, 'message'), post(job())]);
    await sleep(15);
    return waited;
  });
  return { startMs: median(waits), single: await jobsPerSecond(JOBS, 1), bulk: await jobsPerSecond(2 * JOBS, 100) };
}

export default async function queues() {
  const stopServers = await startServers();
  const rounds = Object.fromEntries(NAMES.map((name) => [name, []]));
  try {
    for (const name of Array(ROUNDS).fill(NAMES).flat()) {
      const sandbox = createSandbox();
      rounds[name].push(await SYSTEMS[name](sandbox).then(measure).finally(sandbox.close));
    }
  } finally {
    await stopServers();
  }
  const of = (name: string, figure: string) => rounded(median(rounds[name].map((round) => round[figure])));
  const row = (name) => ({
    'submit to start, ms': of(name, 'startMs'),
    'jobs/s, 1 a request': of(name, 'single'),
    'jobs/s, 100 a request': of(name, 'bulk'),
  });
  console.table(Object.fromEntries(NAMES.map((name) => [name, row(name)])));
  if (NAMES.length < Object.keys(SYSTEMS).length) return;

  const against = (figure, ...peers) =>
    rounded(of('Bifrost', figure) / Math.max(...peers.map((name) => of(name, figure))));
  const start = against('startMs', 'graphile-worker');
  const single = against('single', 'graphile-worker', 'pg-boss');
  const bulk = against('bulk', 'graphile-worker', 'pg-boss', 'BullMQ');
  verdict(`Submit to start: ${start} times graphile-worker's (at most 1.5)`, start <= 1.5);
  verdict(`One job a request: ${single} times the better Postgres queue (at least 1.2)`, single >= 1.2);
  verdict(`100 a request: ${bulk} times the best of the three (more than 1)`, bulk > 1);
}
