// How many idle runners fit into a day of the free plan. Heartbeats are quick here, and a day is 2,880 of them.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { DAY_SECONDS, fewest, roomFor, wakings, weighted } from '../allowances.ts';
import { startMeteredPlane } from '../bifrost/metered-plane.ts';
import { bothBuilds } from '../builds.ts';
import { repeat, rounded, timed, verdict } from '../figures.ts';

const [HEARTBEAT_SECONDS, HEARTBEATS_A_DAY, TARGET] = [2, DAY_SECONDS / 30, 200];
/** Just long enough that each quiet runner makes its periodic exchange. */
const SAMPLE_HEARTBEATS = 62;

/** The build's own link, for a runner that has nothing to say. */
async function startLink({ folder }, { url, token }, runner: string) {
  const [{ Link }, { planeAddress }] = await Promise.all(
    ['link', 'address'].map((name) => import(join(folder, `src/runner/link/${name}.ts`))),
  );
  const speaker = {
    dueAt: () => Infinity,
    needsRenewal: () => false,
    statement: () => ({ profile: { slots: 2 }, holding: [], reports: [] }),
    ...Object.fromEntries(['answered', 'unanswered', 'pushed', 'forecast'].map((name) => [name, () => {}])),
  };
  const link = new Link(await planeAddress(url, token, {}), { runner, spoolId: runner }, speaker, console);
  void link.run();
  return link;
}

async function meterFleet(folder: string, build, runners: number) {
  const variables = { BIFROST_HEARTBEAT_SECONDS: `${HEARTBEAT_SECONDS}` };
  const plane = await startMeteredPlane(folder, { build, variables });
  const online = async () => (await plane.run(['SELECT count(*) AS count FROM runners WHERE online']))[0][0].count;
  const links = await repeat(runners, (index) => startLink(build, plane, `runner-${index}`));
  try {
    await until('every runner', async () => (await online()) === runners);
    await sleep(2 * HEARTBEAT_SECONDS * 1000);
    const idle = await plane.sample(() => sleep(SAMPLE_HEARTBEATS * HEARTBEAT_SECONDS * 1000));
    if ((await online()) !== runners) throw new Error('An idle runner has turned offline.');
    for (const link of links) link.close();
    const noticedMs = await timed(() => until('all to be offline', async () => (await online()) === 0));
    await sleep(15_000);
    const waking = await plane.sample(() => fetch(`${plane.url}/cron`));
    const each = weighted([HEARTBEATS_A_DAY / SAMPLE_HEARTBEATS / runners, idle]);
    return { room: roomFor(each, wakings(waking)), noticed: rounded(noticedMs / 1000 / HEARTBEAT_SECONDS) };
  } finally {
    for (const link of links) link.close();
    await plane.close();
  }
}

export default async function idle() {
  const sandbox = createSandbox();
  try {
    const [[version, released], [, today]] = Object.entries(await bothBuilds());
    const [before, now] = await Promise.all([
      meterFleet(sandbox.newFolder('released'), released, 30),
      meterFleet(sandbox.newFolder('today'), today, TARGET),
    ]);
    for (const [name, { room }] of Object.entries({ [version]: before, today: now })) {
      console.log(name);
      console.table(room);
    }
    const fit = fewest(now.room);
    verdict(`${fit} idle runners, and ${fewest(before.room)} with ${version} (at least ${TARGET})`, fit >= TARGET);
    verdict(
      `All were offline after ${now.noticed} heartbeats, and ${before.noticed} with ${version} (about 3)`,
      now.noticed < 3.5,
    );
  } finally {
    await sandbox.close();
  }
}
