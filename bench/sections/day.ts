// How many ten-minute jobs fit into a day of the free plan, worked out from metered samples of real runners.

import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { FEED_PATH } from '../../src/protocol/feed.ts';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { type Counts, DAY_SECONDS, fewest, roomFor, wakings, weighted } from '../allowances.ts';
import { startMeteredPlane } from '../bifrost/metered-plane.ts';
import { bothBuilds } from '../builds.ts';
import { repeat, rounded, verdict } from '../figures.ts';

const [JOB_SECONDS, SAMPLE_SECONDS, WATCHED_SHARE, TARGET] = [600, 300, 1 / 20, 1500];
/** As many as run at once on such a day. They begin apart, so that they share no exchange. */
const [AT_ONCE, APART_MS] = [10, 2500];
const DAY_MS = DAY_SECONDS * 1000;

/** A plane with one runner and an open dashboard, from which a job's end is learnt at no cost. */
async function startRig(sandbox, build, name: string) {
  const plane = await startMeteredPlane(sandbox.newFolder(`${name}/plane`), { build });
  const { client, url, token } = plane;
  const waking = await plane.sample(() => fetch(`${url}/cron`));
  const env = {
    BIFROST_URL: url,
    BIFROST_TOKEN: (await client.tokens.create({ role: 'runner', name: 'one' })).token,
    BIFROST_RUNNER_NAME: 'one',
    BIFROST_SLOTS: `${AT_ONCE}`,
    BIFROST_HOME: sandbox.newFolder(`${name}/home`),
    CLAUDE_PATH: join(import.meta.dirname, '../bifrost/steady-agent.mjs'),
  };
  await sandbox.runner({ program: build.program, env, online: false });
  await until('the runner', async () => (await client.runners.list()).length === 1);
  const dashboard = new WebSocket(`${url.replace('http', 'ws')}${FEED_PATH}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  await once(dashboard, 'open');
  const statuses = new Map<string, string>();
  dashboard.on('message', (data) => {
    for (const { id, status, completedAt } of JSON.parse(String(data)).jobs ?? []) {
      if (completedAt) statuses.set(id, status);
    }
  });
  dashboard.on('error', () => {});
  return { ...plane, waking, ending: (id: string) => until('the job to end', () => statuses.get(id)) };
}

/** What a job of ten minutes costs: its start and end, its running scaled up, and the expiry of its log. */
async function meterJob(rig, { count, isWatched }): Promise<Counts> {
  const { client, sample } = rig;
  async function job(seconds: number) {
    const { id } = await client.jobs.submit({ type: 'session', payload: { prompt: `${seconds}`, exclusive: false } });
    await (isWatched ? client.jobs.wait(id) : sleep(seconds * 1000));
    const status = await rig.ending(id);
    if (status !== 'done') throw new Error(`A sample job ended as ${status}.`);
  }
  const sweep = () => sample(() => client.settings.update({ logDays: 1 }).then(() => sleep(2000)));

  /** What one of the jobs that `work` runs costs, up to the expiry of its log. */
  async function costOfEach(jobs: number, work: () => Promise<unknown>) {
    const running = await sample(work);
    const [, emptySweep] = await repeat(2, sweep);
    await rig.run([
      'UPDATE jobs SET completed_at = completed_at - ? WHERE completed_at > ?',
      2 * DAY_MS,
      Date.now() - DAY_MS,
    ]);
    const expiry = { ...(await sweep()), storedBytes: 0 };
    const [[{ kept }]] = await rig.run(['SELECT count(*) AS kept FROM blocks WHERE lease > 0']);
    if (kept > 0) throw new Error('The logs have not expired.');
    return weighted([1 / jobs, running], [1 / jobs, expiry], [-1 / jobs, emptySweep]);
  }

  const staggered = (_, place: number) => sleep(place * APART_MS).then(() => job(SAMPLE_SECONDS));
  const long = await costOfEach(count, () => Promise.all(Array.from({ length: count }, staggered)));
  const short = await costOfEach(3, () => repeat(3, () => job(1)));
  const scale = JOB_SECONDS / SAMPLE_SECONDS;
  return weighted([scale, long], [1 - scale, short]);
}

async function meterDay(sandbox, name: string, build) {
  const kinds = [
    { share: 1 - WATCHED_SHARE, count: AT_ONCE, isWatched: false },
    { share: WATCHED_SHARE, count: 1, isWatched: true },
  ];
  const rigs = [];
  try {
    for (const { isWatched } of kinds) rigs.push(await startRig(sandbox, build, `${name}-${isWatched}`));
    const costs = await Promise.all(kinds.map((kind, place) => meterJob(rigs[place], kind)));
    const job = weighted(...kinds.map(({ share }, place): [number, Counts] => [share, costs[place]]));
    return { job, room: roomFor(job, wakings(rigs[0].waking)) };
  } finally {
    for (const rig of rigs) await rig.close();
  }
}

export default async function day() {
  const sandbox = createSandbox();
  try {
    const builds = Object.entries(await bothBuilds());
    const days = await Promise.all(builds.map(([name, build]) => meterDay(sandbox, name, build)));
    for (const [place, { job, room }] of days.entries()) {
      console.log(`${builds[place][0]}: a job with its log takes ${rounded(job.storedBytes / 1000)} KB`);
      console.table(room);
    }
    const [before, today] = days.map(({ room }) => fewest(room));
    verdict(`${today} jobs a day, and ${before} with ${builds[0][0]} (at least ${TARGET})`, today >= TARGET);
  } finally {
    await sandbox.close();
  }
}
