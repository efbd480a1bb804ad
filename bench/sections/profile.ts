// Where a job's time goes under the load of the `queues` section: by process, then by function.
import { readFileSync } from 'node:fs';
import { createSandbox } from '../../test/e2e/harness.ts';
import { startInspectedPlane } from '../bifrost/inspected-plane.ts';
import { rounded } from '../figures.ts';
import { openInspector } from '../inspector.ts';
import { loadOn } from '../load.ts';
import { idleRunner } from '../systems.ts';

const RUNNER_INSPECTOR = '127.0.0.1:9333';
const FUNCTIONS_SHOWN = 12;
const LOADS = { 'one a request': [5000, 1], '100 a request': [10_000, 100] } as const;

/** User and system time. The kernel counts them in hundredths of a second. */
function cpuMs(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return 10 * (Number(user) + Number(system));
}

/** The functions that the most samples found running. V8 sees JavaScript only, so D1's SQLite is not among them. */
function busiest({ nodes, samples }): string {
  const names = new Map(
    nodes.map(({ id, callFrame }) => [id, callFrame.functionName || `:${callFrame.lineNumber + 1}`]),
  );
  const busy = samples.map((id) => names.get(id)).filter((name) => name !== '(idle)');
  const counts = new Map<string, number>();
  for (const name of busy) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, FUNCTIONS_SHOWN)
    .map(([name, count]) => `${name} ${Math.round((100 * count) / busy.length)}%`)
    .join(', ');
}

export default async function profile() {
  const sandbox = createSandbox();
  const plane = await startInspectedPlane(sandbox.newFolder('plane'));
  try {
    const worker = await idleRunner(sandbox, plane.url, plane.token, [`--inspect=${RUNNER_INSPECTOR}`]);
    const load = loadOn({ port: new URL(plane.url).port, token: plane.token, worker });
    await load.jobsPerSecond(2000, 1);

    const pids = Object.entries({ workerd: plane.pid, runner: worker.pid, clients: process.pid });
    const table = {};
    for (const [name, [jobs, perRequest]] of Object.entries(LOADS)) {
      const before = pids.map(([, pid]) => cpuMs(pid));
      const rate = await load.jobsPerSecond(jobs, perRequest);
      const spent = pids.map(([who, pid], place) => [`${who}, CPU ms`, rounded((cpuMs(pid) - before[place]) / jobs)]);
      table[name] = { 'ms a job': rounded(1000 / rate), ...Object.fromEntries(spent) };
    }
    console.table(table);

    // Sampling slows both, so it has rounds of its own.
    const [{ webSocketDebuggerUrl }] = await (await fetch(`http://${RUNNER_INSPECTOR}/json`)).json();
    const inspectors = Object.entries({ Worker: plane.inspect, runner: await openInspector(webSocketDebuggerUrl) });
    for (const [, inspect] of inspectors) await inspect('Profiler.enable');
    for (const [name, [jobs, perRequest]] of Object.entries(LOADS)) {
      for (const [, inspect] of inspectors) await inspect('Profiler.start');
      await load.jobsPerSecond(jobs, perRequest);
      for (const [who, inspect] of inspectors) {
        console.log(`${name}, ${who}: ${busiest((await inspect('Profiler.stop')).profile)}`);
      }
    }
  } finally {
    await sandbox.close();
    await plane.close();
  }
}
