// Bifrost beside three job queues and the bare platform: a client POSTs a job, and another process completes it.
import { createSandbox } from '../../test/e2e/harness.ts';
import { median, rounded, verdict } from '../figures.ts';
import { measure } from '../load.ts';
import { startServers } from '../peers/servers.ts';
import { SYSTEMS } from '../systems.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const NAMES = process.env.BENCH_SYSTEMS?.split(',') ?? Object.keys(SYSTEMS);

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
