// The jobs, and the client that submits them through a faulty network of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '../../src/client/client.ts';
import { isTransient } from '../../src/client/faults.ts';
import type { Job } from '../../src/protocol/job.ts';
import type { JobInput } from '../../src/protocol/job-request.ts';
import type { Acknowledgement } from './checker.ts';
import type { Cluster } from './cluster.ts';
import type { Dice } from './dice.ts';
import { startNetwork } from './network.ts';

const CHECK = 'tree=$(git rev-parse "HEAD^{tree}") && echo "checked $tree" >>"$CHAOS_FOLDER/ledger"';

/** `plan` is for agent.sh. Crashes must not use up the attempts, so that every job has one right result. */
const job = (name: string, plan: string, payload: JobInput['payload'], fields: Partial<JobInput>): JobInput => ({
  type: 'session',
  title: name,
  payload: { backend: 'claude', prompt: `chaos ${name} ${plan}`, ...payload },
  maxAttempts: 100,
  ...fields,
});

/**
 * Most take under a second. One in five takes several, so that a fault nearly always finds an agent at work. The
 * rarer kinds go by the job's number, so that a short run has each.
 */
export function randomJob(number: number, dice: Dice, { runners }: Cluster): JobInput {
  const name = `job${number}`;
  const lines = dice.chance(0.2) ? dice.between(20, 70) : dice.between(1, 8);
  const plan = (ending: string, errand: string) =>
    [lines, dice.between(1, 8), ending, dice.pick(['obeys', 'ignores']), errand].join(' ');
  const fields = { portable: dice.chance(0.4), priority: dice.between(0, 2) };
  const sandbox = dice.chance(0.1);
  if (number % 12 === 0) {
    const { name: runner, repository } = dice.pick(runners);
    const worktree = { base: 'main', land: dice.chance(0.5) };
    const payload = { cwd: repository.folder, worktree, sandbox, verify: { command: CHECK, rounds: 20 } };
    return job(name, plan('done', dice.chance(0.4) ? 'shared' : 'own'), payload, { runner });
  }
  if (number % 12 === 6) {
    const errand = sandbox ? 'question' : dice.pick(['question', 'permission']);
    return job(name, plan('done', errand), { project: 'desk', ask: true, exclusive: false, sandbox }, fields);
  }
  // Those that edit take turns at their runner's folder.
  const permissions = dice.chance(0.15) ? 'edit' : 'read';
  return job(
    name,
    plan(dice.chance(0.05) ? 'fail' : 'done', 'nothing'),
    { project: 'desk', permissions, sandbox },
    fields,
  );
}

/** A portable job whose first agent ignores SIGTERM and would work for a minute, far beyond its lease. */
export const marathon = (name: string): JobInput =>
  job(name, '600 30 done ignores nothing', { permissions: 'read' }, { portable: true, priority: 9 });

/** Repeats a request until the plane has answered it. */
export async function insisting<Result>(request: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await sleep(200);
    }
  }
}

/** False if the plane refuses it as coming too late. */
export const isTaken = (request: () => Promise<unknown>): Promise<boolean> =>
  insisting(request).then(
    () => true,
    (error) => (error.code === 'conflict' ? false : Promise.reject(error)),
  );

export async function startSubmitter({ url, token }: Cluster) {
  const network = await startNetwork(url);
  // Impatient, so that it repeats a request which is only delayed.
  const client = createClient({ url: network.proxy.url, token, timeoutMs: 2000 });
  const acknowledged: Acknowledgement[] = [];

  return {
    network,
    client,
    acknowledged,
    /** Repeats one request, under one key, until it is acknowledged. */
    async submit(batch: JobInput[]): Promise<(JobInput & Pick<Job, 'id'>)[]> {
      const options = { idempotencyKey: batch[0].title };
      const records = await insisting(async () =>
        batch.length === 1 ? [await client.jobs.submit(batch[0], options)] : client.jobs.submitAll(batch, options),
      );
      const jobs = batch.map((input, at) => ({ ...input, id: records[at].id }));
      for (const { id, title, portable, payload } of jobs)
        acknowledged.push({ name: title, id, portable, sandbox: payload.sandbox === true });
      return jobs;
    },
  };
}

export type Submitter = Awaited<ReturnType<typeof startSubmitter>>;
