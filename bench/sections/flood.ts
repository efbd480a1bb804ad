// Jobs that print 1 GB each, watched by a viewer that never reads.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { LIMITS } from '../../src/protocol/limits.ts';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { startInspectedPlane } from '../bifrost/inspected-plane.ts';
import { repeat, rounded, verdict } from '../figures.ts';

const peakMegabytes = (pid: number) =>
  Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024);

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 40);
const MEGABYTES = Number(process.env.BENCH_MEGABYTES ?? 1000);
/** Of release 1.0.0, over 40 jobs. */
const RELEASED_PEAK_MB = 963;

export default async function flood() {
  const sandbox = createSandbox();
  const plane = await startInspectedPlane(sandbox.newFolder('plane'));
  const { client, url, token, inspect } = plane;

  /** workerd collects all garbage only for a snapshot. */
  async function heldMegabytes() {
    await inspect('HeapProfiler.takeHeapSnapshot');
    const { usedSize, backingStorageSize } = await inspect('Runtime.getHeapUsage');
    return rounded((usedSize + backingStorageSize) / 2 ** 20);
  }

  try {
    const env = { BIFROST_URL: url, BIFROST_TOKEN: token, BIFROST_SHELL: '1' };
    const runner = await sandbox.runner({ env, online: false });
    const command = `sleep 1; yes ${'x'.repeat(199)} | head -c ${MEGABYTES * 1e6}`;
    const held: number[] = [];
    async function job(isInspected: boolean) {
      const { id } = await client.jobs.submit({ type: 'workflow', payload: { backend: 'shell', command } });
      const viewer = connect(Number(new URL(url).port), '127.0.0.1').pause();
      viewer.write(`GET /jobs/${id}/stream HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer ${token}\r\n\r\n`);
      await until(
        'the job to be done',
        async () => (await client.jobs.page({ status: ['running', 'pending'] })).jobs.length === 0,
      );
      const peak = peakMegabytes(plane.pid);
      if (isInspected) held.push(await heldMegabytes());
      viewer.destroy();
      return { peak, log: Buffer.byteLength(await client.jobs.log(id)) };
    }
    const rounds = await repeat(ROUNDS, () => job(false));
    // A snapshot takes memory and frees garbage, so none comes before the peak is known.
    await repeat(4, (round) => job(round % 3 === 0));
    const peaks = rounds.map(({ peak }) => peak);
    const log = Math.max(...rounds.map((round) => round.log));
    const runnerPeak = peakMegabytes(runner.pid);
    const isFlat = (figures: number[]) => figures.at(-1) <= 1.25 * figures[0];
    const rule = 'MB (within a quarter)';
    verdict(`The runner peaked at ${runnerPeak} MB (under 200)`, runnerPeak < 200);
    verdict(`The plane holds, after those and three jobs later: ${held.join(', ')} ${rule}`, isFlat(held));
    console.log(`workerd's peak after each job, in MB: ${peaks.join(', ')}`);
    verdict(`workerd peaked at ${peaks.at(-1)} MB, and 1.0.0 at ${RELEASED_PEAK_MB} (under 400)`, peaks.at(-1) < 400);
    verdict(`The stored log: ${rounded(log / 1e6)} MB (at most 10)`, log <= 2 * LIMITS.logHalfBytes);
  } finally {
    await sandbox.close();
    await plane.close();
  }
}
