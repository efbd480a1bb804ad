// After the last fault: lets the queue run dry, and gathers what the checker needs.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../e2e/harness.ts';
import type { Acknowledgement, Evidence, JobRecord } from './checker.ts';
import { type Cluster, SLOTS } from './cluster.ts';

/** Several times the longest wait that a fault can leave behind. */
const STUCK_AFTER_MS = 60_000;

/** Ends when no job is left, or none has ended and no agent has written for so long that the rest are stuck. */
async function runDry({ client, ledger }: Cluster): Promise<void> {
  let progress = '';
  for (let movedAt = Date.now(); Date.now() - movedAt < STUCK_AFTER_MS; await sleep(500)) {
    const { jobs } = await client.jobs.page({ status: ['scheduled', 'pending', 'running', 'rate_limited'] });
    if (jobs.length === 0) return;
    const now = `${jobs.length} ${ledger().length}`;
    if (now !== progress) movedAt = Date.now();
    progress = now;
  }
}

/** A runner may still have the output of a lease that it lost. Once it is in touch, a drain delivers that. */
async function stopRunners({ client, runners }: Cluster): Promise<void> {
  const since = new Date().toISOString();
  const areInTouch = async () => (await client.runners.list()).every(({ lastHeartbeatAt }) => lastHeartbeatAt > since);
  await until('a heartbeat from every runner', areInTouch);
  await Promise.all(runners.map((runner) => runner.drain()));
}

export async function gatherEvidence(cluster: Cluster, acknowledged: Acknowledgement[]): Promise<Evidence> {
  const { jobs } = cluster.client;
  await runDry(cluster);
  // Read before the drain, which might shake a stuck job loose. A list cuts outputs short, so it gives only the ids.
  const records: JobRecord[] = [];
  for await (const { id } of jobs.all({ limit: 200 })) records.push({ ...(await jobs.get(id)), log: '' });
  await stopRunners(cluster);
  for (const record of records) record.log = await jobs.log(record.id);
  return { ledger: cluster.ledger(), acknowledged, records, slots: SLOTS };
}
