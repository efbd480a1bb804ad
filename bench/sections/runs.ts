// What a run's step costs: sequential shell tasks against bare starts of Node.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLive } from '../../src/protocol/runs/api.ts';
import { createSandbox } from '../../test/e2e/harness.ts';
import { rounded, verdict } from '../figures.ts';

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

export default async function runs() {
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
    const against = (ms, base) => `${rounded(ms / 1000)} s, ${rounded(ms / base)} times`;
    verdict(`100 tasks: ${against(hundred, bare)} 100 starts of node -e 0 (under 10)`, hundred < 10 * bare);
    verdict(`1,000 tasks: ${against(thousand, hundred)} 100 tasks (at most 12)`, thousand <= 12 * hundred);
  } finally {
    await sandbox.close();
  }
}
