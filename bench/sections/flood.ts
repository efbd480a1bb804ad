// Jobs that print 1 GB each, watched by a viewer that never reads.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { LIMITS } from '../../src/protocol/limits.ts';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { repeat, rounded, verdict } from '../figures.ts';

const peakMegabytes = (pid: number) =>
  Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024);

export default async function flood() {
  const sandbox = createSandbox();
  try {
    const { client, url, token, planePids } = await sandbox.serve();
    const runner = await sandbox.runner({ env: { BIFROST_SHELL: '1' } });
    const command = `sleep 1; yes ${'x'.repeat(199)} | head -c 1000000000`;
    // Memory that is flat stays where the first gigabyte left it.
    const rounds = await repeat(10, async () => {
      const { id } = await client.jobs.submit({ type: 'workflow', payload: { backend: 'shell', command } });
      const viewer = connect(Number(new URL(url).port), '127.0.0.1').pause();
      viewer.write(`GET /jobs/${id}/stream HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer ${token}\r\n\r\n`);
      await until(
        'the job to be done',
        async () => (await client.jobs.page({ status: ['running', 'pending'] })).jobs.length === 0,
      );
      const plane = peakMegabytes(planePids().workerd);
      viewer.destroy();
      return { plane, log: Buffer.byteLength(await client.jobs.log(id)) };
    });
    const [peaks, log, peak] = [
      rounds.map(({ plane }) => plane),
      Math.max(...rounds.map((round) => round.log)),
      peakMegabytes(runner.pid),
    ];
    verdict(`The runner peaked at ${peak} MB (under 200)`, peak < 200);
    verdict(
      `The plane's peak after each gigabyte: ${peaks.join(', ')} MB (the last within a quarter of the first)`,
      peaks.at(-1) <= 1.25 * peaks[0],
    );
    verdict(`The stored log: ${rounded(log / 1e6)} MB (at most 10)`, log <= 2 * LIMITS.logHalfBytes);
  } finally {
    await sandbox.close();
  }
}
