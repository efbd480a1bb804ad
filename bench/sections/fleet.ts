// 500 runners and 200 viewers on one coordinator, with heartbeats six times as frequent as the default.
import { setTimeout as sleep } from 'node:timers/promises';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { connectRunner } from '../bifrost/socket-runner.ts';
import { percentile, repeat, rounded, timed, verdict } from '../figures.ts';

const [RUNNERS, VIEWERS, LINES, HEARTBEAT_SECONDS, LINES_A_BLOCK] = [500, 200, 45, 5, 15];

/** A line a second, live at once and in a block every 15. */
async function print(runner) {
  const [lease] = runner.held.values();
  const chunks = [];
  await sleep(Math.random() * 1000);
  for (let seq = 1; seq <= LINES; seq++) {
    chunks.push({ seq, type: 'text', text: `${seq} ${Date.now()}`.padEnd(200) });
    runner.live([{ ...lease, chunks: chunks.slice(-1) }]);
    if (seq % LINES_A_BLOCK === 0) await runner.exchange([{ ...lease, chunks: chunks.splice(0) }]);
    await sleep(1000);
  }
  await runner.exchange([{ ...lease, chunks, outcome: { result: 'done' } }]);
}

export default async function fleet() {
  const sandbox = createSandbox();
  const beats = [];
  const runners = [];
  const waits: number[] = [];
  try {
    const plane = await sandbox.serve({ env: { BIFROST_HEARTBEAT_SECONDS: `${HEARTBEAT_SECONDS}` } });
    await repeat(RUNNERS, async (index) => {
      const runner = await connectRunner(plane, `runner-${index}`);
      runners.push(runner);
      beats.push(setInterval(async () => waits.push(await timed(runner.exchange)), HEARTBEAT_SECONDS * 1000));
    });
    const jobs = await plane.client.jobs.submitAll(
      Array(VIEWERS).fill({ type: 'session', payload: { prompt: 'Print' } }),
    );
    const busy = () => runners.filter(({ held }) => held.size > 0);
    await until('every job to start', () => busy().length === VIEWERS);

    const delays: number[] = [];
    let watching = 0;
    const views = jobs.map(async ({ id }) => {
      const seen: number[] = [];
      for await (const { event, data } of plane.client.jobs.stream(id)) {
        if (event === 'status' && data.status === 'running') watching += 1;
        if (event !== 'output') continue;
        const [seq, printedAt] = data.text.split(' ').map(Number);
        seen.push(seq);
        delays.push(Date.now() - printedAt);
      }
      return seen;
    });
    await until('every viewer to connect', () => watching >= VIEWERS);
    await Promise.all(busy().map(print));
    const faulty = (await Promise.all(views)).filter(
      (seen) => seen.length !== LINES || seen.some((seq, place) => seq !== place + 1),
    );
    const offline = plane.output().match(/is offline/g)?.length ?? 0;
    const worst = (values) => `${rounded(percentile(values, 0.99))} ms`;
    console.log(`99th percentiles: heartbeat ${worst(waits)}, line to viewer ${worst(delays)}`);
    const figures = `${offline} false offline, ${faulty.length} viewers with a lost or repeated event, of ${delays.length} events`;
    verdict(`${RUNNERS} runners and ${VIEWERS} viewers: ${figures}`, offline + faulty.length === 0);
  } finally {
    for (const beat of beats) clearInterval(beat);
    for (const runner of runners) runner.close();
    await sandbox.close();
  }
}
