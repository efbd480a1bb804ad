// A day of 3 runners, 200 ten-minute jobs and an open dashboard, worked out from metered samples of the real thing.

import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { FEED_PATH } from '../../src/protocol/feed.ts';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { startMeteredPlane } from '../bifrost/metered-plane.ts';
import { repeat, rounded, verdict } from '../figures.ts';

const [DAY_SECONDS, JOBS, JOB_SECONDS, CRON_TICKS] = [86_400, 200, 600, 288];
const SLOTS = 2;
const SAMPLE_SECONDS = 120;
const RUNNERS = ['one', 'two', 'three'];

/** Each free allowance, and what counts against it. An object is billed 128 MB, and 20 socket messages as a request. */
const ALLOWANCES = {
  'Worker requests': [100_000, (day) => day.workerRequests],
  'Durable Object requests': [100_000, (day) => day.objectRequests + day.socketMessages / 20],
  'D1 rows read': [5_000_000, (day) => day.rowsRead],
  'D1 rows written': [100_000, (day) => day.rowsWritten],
  'Durable Object GB-s': [13_000, (day) => (day.awakeMs / 1000) * 0.128],
} as const;

export default async function day() {
  const sandbox = createSandbox();
  const plane = await startMeteredPlane(sandbox.newFolder('plane'));
  const { client, url, token } = plane;
  try {
    for (const name of RUNNERS) {
      const env = {
        BIFROST_URL: url,
        BIFROST_TOKEN: (await client.tokens.create({ role: 'runner', name })).token,
        BIFROST_RUNNER_NAME: name,
        CLAUDE_PATH: join(import.meta.dirname, '../bifrost/steady-agent.mjs'),
      };
      await sandbox.runner({ env, online: false });
    }
    await until('the runners', async () => (await client.runners.list()).length === RUNNERS.length);
    const dashboard = new WebSocket(`${url.replace('http', 'ws')}${FEED_PATH}`, {
      headers: { authorization: `Bearer ${token}` },
    });
    await once(dashboard, 'open');

    const sample = async (work: () => Promise<unknown>) => {
      await plane.meter();
      await work();
      return plane.meter();
    };
    // Every job is watched from start to end, which is the dearest way to use a dashboard.
    const runJobs = (seconds: number) =>
      Promise.all(
        RUNNERS.map(async (runner) => {
          const { id } = await client.jobs.submit({ type: 'session', runner, payload: { prompt: `${seconds}` } });
          const { status, error } = await client.jobs.wait(id);
          if (status !== 'done') throw new Error(`A sample job ended as ${status}: ${error}`);
        }),
      );
    const shortJobs = await sample(() => repeat(3, () => runJobs(1)));
    const longJobs = await sample(() => runJobs(SAMPLE_SECONDS));
    const idle = await sample(() => sleep(SAMPLE_SECONDS * 1000));
    await sleep(12_000);
    const cron = await sample(() => fetch(`${url}/cron`));
    dashboard.terminate();

    // A runner sends no heartbeat while it reports on a job. It is idle the longest if its jobs run side by side.
    const idleSeconds = DAY_SECONDS - (JOBS * JOB_SECONDS) / SLOTS / RUNNERS.length;
    const perDay = (count: string) => {
      const startAndEnd = shortJobs[count] / (3 * RUNNERS.length);
      const running = Math.max(0, longJobs[count] / RUNNERS.length - startAndEnd) * (JOB_SECONDS / SAMPLE_SECONDS);
      return JOBS * (startAndEnd + running) + idle[count] * (idleSeconds / SAMPLE_SECONDS) + CRON_TICKS * cron[count];
    };
    const total = Object.fromEntries(Object.keys(idle).map((count) => [count, perDay(count)]));
    console.table({ 'nine short jobs': shortJobs, 'three long jobs': longJobs, idle, cron });
    for (const [name, [allowed, used]] of Object.entries(ALLOWANCES)) {
      const share = used(total) / allowed;
      verdict(
        `${name}: ${rounded(used(total))} a day, ${rounded(share * 100)}% of the free ${allowed} (at most 50%)`,
        share <= 0.5,
      );
    }
  } finally {
    await sandbox.close();
    await plane.close();
  }
}
