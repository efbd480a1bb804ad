// Whether the hot paths stay flat as history and backlog grow.
import { createSandbox } from '../../test/e2e/harness.ts';
import { copyJob } from '../../test/worker/history-seed.ts';
import { startMeteredPlane } from '../bifrost/metered-plane.ts';
import { connectRunner } from '../bifrost/socket-runner.ts';
import { median, repeat, rounded, timed, verdict } from '../figures.ts';

const job = (more = {}) => ({ type: 'session', payload: { prompt: 'x'.repeat(200) }, ...more }) as const;
const done = (runner) =>
  runner.exchange([...runner.held.values()].map((lease) => ({ ...lease, outcome: { result: 'done' } })));

/** A plane with a busy runner, and a backlog of which 1 in 10 is for that runner and the rest for one that is away. */
async function planeWith(folder: string, finished: number, waiting: number) {
  const seeding = await startMeteredPlane(folder);
  const { jobs } = seeding.client;
  const [ended, forAway, forHere] = await jobs.submitAll([job(), job({ runner: 'away' }), job()]);
  await jobs.patch(ended.id, { status: 'running', runner: 'here' });
  await jobs.patch(ended.id, { status: 'done' });
  await copyJob(seeding.run, ended.id, finished);
  await copyJob(seeding.run, forAway.id, waiting * 0.9);
  await copyJob(seeding.run, forHere.id, Math.max(500, waiting * 0.1));
  await seeding.close();

  const plane = await startMeteredPlane(folder);
  const runner = await connectRunner(plane, 'here');
  const operations = {
    list: () => plane.client.jobs.page(),
    'list by status': () => plane.client.jobs.page({ status: ['running', 'done'] }),
    dispatch: () => done(runner),
    heartbeat: () => runner.exchange(),
  };
  return { plane, runner, operations };
}

export default async function history() {
  const sandbox = createSandbox();
  const sizes = [
    await planeWith(sandbox.newFolder('small'), 1000, 1000),
    await planeWith(sandbox.newFolder('large'), 1e6, 1e5),
  ];
  try {
    const names = Object.keys(sizes[0].operations);
    const times = {};
    // The two planes take turns, so that a change in the machine's load meets both.
    for (const name of names) {
      const pairs = await repeat(300, async () => [
        await timed(sizes[0].operations[name]),
        await timed(sizes[1].operations[name]),
      ]);
      times[name] = [0, 1].map((size) => median(pairs.map((pair) => pair[size])));
    }
    for (const name of names) {
      const rows = await repeat(2, async (size) => {
        const { plane, operations } = sizes[size];
        await plane.meter();
        await operations[name]();
        return (await plane.meter()).rowsRead;
      });
      const [small, large] = times[name];
      const figures = `${rounded(small)} → ${rounded(large)} ms, ${rows[0]} → ${rows[1]} rows read`;
      verdict(
        `${name}, 1,000 → 1,100,000 jobs: ${figures} (at most 1.5 times)`,
        large <= 1.5 * small && rows[1] <= 1.5 * rows[0],
      );
    }
  } finally {
    for (const { plane, runner } of sizes) {
      runner.close();
      await plane.close();
    }
    await sandbox.close();
  }
}
