// After the last fault: lets the queue run dry, and gathers what the checker needs.
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../src/protocol/limits.ts';
import { until } from '../e2e/harness.ts';
import type { Evidence } from './checker.ts';
import { type Cluster, SLOTS } from './cluster.ts';
import type { Cast } from './faults.ts';

/** Several times the longest wait that a fault can leave behind. */
const STUCK_AFTER_MS = 60_000;
/** A job that is started again for ever keeps writing, so writing counts only for this long after anything has ended. */
const ONLY_WRITING_MS = 60_000;
const READS_AT_ONCE = 8;

/** Ends when nothing is left, or nothing has ended and no agent has written for so long that the rest is stuck. */
async function runDry({ cluster: { client, ledgerBytes }, person, maintainer }: Cast): Promise<void> {
  let [left, written, endedAt] = ['', 0, Date.now()];
  for (let movedAt = Date.now(); Date.now() - movedAt < STUCK_AFTER_MS; await sleep(500)) {
    // In this order, since each can lead to the next.
    const onForge = maintainer.progress();
    const isBusy = onForge.isBusy || person.isBusy;
    const landing = await client.changes.list({ state: ['landing'] });
    const { jobs } = await client.jobs.page({
      status: ['scheduled', 'pending', 'running', 'rate_limited'],
      limit: LIMITS.pageMax,
    });
    if (!isBusy && landing.length + jobs.length === 0) return;
    const [nowLeft, nowWritten] = [`${landing.length} ${jobs.length} ${onForge.steps}`, ledgerBytes()];
    if (nowLeft !== left) endedAt = movedAt = Date.now();
    if (nowWritten !== written && Date.now() - endedAt < ONLY_WRITING_MS) movedAt = Date.now();
    [left, written] = [nowLeft, nowWritten];
  }
}

/** A runner may still have the output of a lease that it lost. Once it is in touch, a drain delivers that. */
async function stopRunners({ client, runners }: Cluster): Promise<void> {
  const since = new Date().toISOString();
  const areInTouch = async () => (await client.runners.list()).every(({ lastHeartbeatAt }) => lastHeartbeatAt > since);
  await until('a heartbeat from every runner', areInTouch);
  await Promise.all(runners.map((runner) => runner.drain()));
}

async function readEach<Item, Read>(items: Item[], read: (item: Item) => Promise<Read>): Promise<Read[]> {
  const all: Read[] = [];
  for (let from = 0; from < items.length; from += READS_AT_ONCE)
    all.push(...(await Promise.all(items.slice(from, from + READS_AT_ONCE).map(read))));
  return all;
}

export async function gatherEvidence(cast: Cast): Promise<Evidence> {
  const { cluster, submitter, person, maintainer } = cast;
  const { jobs, changes } = cluster.client;
  await runDry(cast);
  await person.leave();
  const issues = await maintainer.leave();
  // Read before the drain, which might shake a stuck job loose. A list cuts outputs short, so it gives only the ids.
  const ids: string[] = [];
  for await (const { id } of jobs.all({ limit: 200 })) ids.push(id);
  const records = await readEach(ids, (id) => jobs.get(id));
  const fates = await readEach([...person.changes], async ([id, fate]) => {
    const { state, error } = await changes.get(id).catch((error) => ({ state: undefined, error: error.message }));
    return { ...fate, state, error };
  });
  await stopRunners(cluster);
  const targets = Object.fromEntries(cluster.runners.map(({ name, repository }) => [name, repository.target()]));
  const spokenTo = await readEach([...person.spokenTo], async ([id, notes]) => ({
    ...notes,
    listed: await jobs.messages(id),
  }));
  return {
    ledger: cluster.ledger(),
    acknowledged: submitter.acknowledged,
    records: await readEach(records, async (record) => ({ ...record, log: await jobs.log(record.id) })),
    slots: SLOTS,
    talk: { spokenTo, answers: person.answers },
    landings: { changes: fates, targets },
    issues,
  };
}
