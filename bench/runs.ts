// What a run's step costs: sequential shell tasks against bare starts of Node. Run: npm run build && npx tsx bench/runs.ts
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLive } from '../src/protocol/run.ts';
import { createSandbox } from '../test/e2e/harness.ts';

const PROCESS = `export default async function ({ count }, ctx) {
  for (let step = 0; step < count; step++) {
    await ctx.task('step:' + step, { type: 'workflow', payload: { backend: 'shell', command: 'node -e 0' } });
  }
}`;

function bareStarts(count: number): number {
  const startedAt = performance.now();
  for (let start = 0; start < count; start++) spawnSync(process.execPath, ['-e', '0'], { env: {} });
  return performance.now() - startedAt;
}

const sandbox = createSandbox();
try {
  const { client } = await sandbox.up({ env: { BIFROST_SLOTS: '1' } });
  const entry = join(sandbox.folder, 'steps.js');
  writeFileSync(entry, PROCESS);

  async function sequentialTasks(count: number): Promise<number> {
    let run = await client.runs.create({ processId: 'bench', entry, inputs: { count } });
    while (isLive(run.state)) run = await sleep(500).then(() => client.runs.get(run.runId));
    if (run.state !== 'completed' || !run.completedAt) throw new Error(run.why.summary);
    return Date.parse(run.completedAt) - Date.parse(run.createdAt);
  }

  const bare = bareStarts(100);
  const hundred = await sequentialTasks(100);
  const thousand = await sequentialTasks(1000);
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  console.log(`100 starts of node -e 0   ${seconds(bare)}`);
  console.log(
    `100 tasks                 ${seconds(hundred)}, ${(hundred / bare).toFixed(1)} times that (goal: under 10)`,
  );
  console.log(
    `1,000 tasks               ${seconds(thousand)}, ${(thousand / hundred).toFixed(1)} times 100 (goal: at most 12)`,
  );
} finally {
  await sandbox.close();
}
