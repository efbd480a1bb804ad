// The load that every system gets: 32 clients that POST the same job, and a worker that tells of each start.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, now, repeat, timed } from './figures.ts';

const CLIENTS = 32;
const JOBS = 5000;

export interface System {
  port: number | string;
  token?: string;
  worker: ChildProcess;
}

/** The time of sending is the start of its 200-byte prompt. */
const job = () => ({ type: 'session', payload: { backend: 'shell', prompt: `${now()}`.padEnd(200, ' x') } });

export function loadOn({ port, token = '', worker }: System) {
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

  return {
    async msToStart(): Promise<number> {
      const [[waited]] = await Promise.all([once(worker, 'message'), post(job())]);
      return waited;
    },

    async jobsPerSecond(total: number, perRequest: number): Promise<number> {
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
      return (total / ms) * 1000;
    },
  };
}

export async function measure(system: System) {
  const load = loadOn(system);
  const resting = (ms: number, figure: Promise<number>) => figure.then((value) => sleep(ms, value));
  // The first jobs only warm each system's compiler and caches.
  await resting(500, load.jobsPerSecond(2000, 1));
  return {
    startMs: median(await repeat(200, () => resting(15, load.msToStart()))),
    single: await resting(500, load.jobsPerSecond(JOBS, 1)),
    bulk: await resting(500, load.jobsPerSecond(2 * JOBS, 100)),
  };
}
