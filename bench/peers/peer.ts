// One process of a peer: `front` takes jobs over HTTP, `work` completes them. Each keeps its default durability.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { now } from '../figures.ts';
import { POSTGRES_PORT, REDIS_PORT } from './ports.ts';

const connectionString = `postgres://postgres@127.0.0.1:${POSTGRES_PORT}/postgres`;
const connection = { host: '127.0.0.1', port: REDIS_PORT };
const [name, role, slots] = process.argv.slice(2);
const concurrency = Number(slots);

async function boss() {
  const { PgBoss } = await import('pg-boss');
  const started = await new PgBoss({ connectionString, useListenNotify: true }).start();
  await started.createQueue('q', { notify: true });
  return started;
}

const PEERS = {
  'graphile-worker': {
    async front() {
      const utils = await (await import('graphile-worker')).makeWorkerUtils({ connectionString });
      await utils.migrate();
      return {
        one: (job) => utils.addJob('q', job),
        many: (jobs) => utils.addJobs(jobs.map((payload) => ({ identifier: 'q', payload }))),
      };
    },
    async work(handle) {
      const { run, Logger } = await import('graphile-worker');
      const logger = new Logger(() => () => {});
      await run({ connectionString, concurrency, maxPoolSize: concurrency, logger, taskList: { q: handle } });
    },
  },
  'pg-boss': {
    async front() {
      const started = await boss();
      return {
        one: (job) => started.send('q', job),
        many: (jobs) =>
          started.insert(
            'q',
            jobs.map((data) => ({ data })),
          ),
      };
    },
    async work(handle) {
      const options = { batchSize: concurrency, pollingIntervalSeconds: 0.5, burstWhenBatchFull: true };
      await (await boss()).work('q', options, async (jobs) => {
        for (const { data } of jobs) handle(data);
      });
    },
  },
  BullMQ: {
    async front() {
      const queue = new (await import('bullmq')).Queue('q', { connection });
      return {
        one: (job) => queue.add('q', job),
        many: (jobs) => queue.addBulk(jobs.map((data) => ({ name: 'q', data }))),
      };
    },
    async work(handle) {
      const { Worker } = await import('bullmq');
      await new Worker('q', async ({ data }) => handle(data), { connection, concurrency }).waitUntilReady();
    },
  },
};

if (role === 'front') {
  const add = await PEERS[name].front();
  const server = createServer(async (request, response) => {
    const body = await json(request);
    await (Array.isArray(body) ? add.many(body) : add.one(body));
    response.writeHead(201).end('{}');
  });
  server.listen(0, '127.0.0.1', () => process.send(server.address().port));
} else {
  await PEERS[name].work(({ payload }) => void process.send(now() - Number.parseFloat(payload.prompt)));
  process.send('ready');
}
