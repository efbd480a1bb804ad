// The jobs, and the client that submits them through a faulty network of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '../../src/client/client.ts';
import { isTransient } from '../../src/client/faults.ts';
import type { JobInput } from '../../src/protocol/job-request.ts';
import type { Acknowledgement } from './checker.ts';
import type { Cluster } from './cluster.ts';
import type { Dice } from './dice.ts';
import { startNetwork } from './network.ts';

/** `plan` is for agent.sh. Crashes must not use up the attempts, so that every job has one right result. */
const job = (name: string, plan: string, permissions: 'read' | 'edit', fields: Partial<JobInput>): JobInput => ({
  type: 'session',
  title: name,
  payload: { backend: 'claude', permissions, prompt: `chaos ${name} ${plan}` },
  maxAttempts: 100,
  ...fields,
});

/** Most take under a second. One in five takes several, so that a fault nearly always finds an agent at work. */
export function randomJob(name: string, dice: Dice): JobInput {
  const lines = dice.chance(0.2) ? dice.between(20, 70) : dice.between(1, 8);
  const plan = [lines, dice.between(1, 8), dice.chance(0.05) ? 'fail' : 'done', dice.pick(['obeys', 'ignores'])];
  // Those that edit take turns at their runner's folder.
  const permissions = dice.chance(0.15) ? 'edit' : 'read';
  return job(name, plan.join(' '), permissions, { portable: dice.chance(0.4), priority: dice.between(0, 2) });
}

/** A portable job whose first agent ignores SIGTERM and would work for a minute, far beyond its lease. */
export const marathon = (name: string): JobInput =>
  job(name, '600 30 done ignores', 'read', { portable: true, priority: 9 });

export async function startSubmitter({ url, token }: Cluster) {
  const network = await startNetwork(url);
  // Impatient, so that it repeats a request which is only delayed.
  const { jobs } = createClient({ url: network.proxy.url, token, timeoutMs: 2000 });
  const acknowledged: Acknowledgement[] = [];

  async function send(batch: JobInput[]) {
    const options = { idempotencyKey: batch[0].title };
    for (;;) {
      try {
        return batch.length === 1 ? [await jobs.submit(batch[0], options)] : await jobs.submitAll(batch, options);
      } catch (error) {
        if (!isTransient(error)) throw error;
        await sleep(200);
      }
    }
  }

  return {
    network,
    acknowledged,
    /** Repeats one request, under one key, until it is acknowledged. */
    async submit(batch: JobInput[]) {
      const records = await send(batch);
      acknowledged.push(...batch.map(({ title, portable }, at) => ({ name: title, portable, id: records[at].id })));
    },
  };
}

export type Submitter = Awaited<ReturnType<typeof startSubmitter>>;
