// npm run bench [-- SECTION...]. docs/performance.md has the method.
import { cpus, loadavg, totalmem } from 'node:os';

const SECTIONS = {
  queues: () => import('./sections/queues.ts'),
  profile: () => import('./sections/profile.ts'),
  flow: () => import('./sections/flow.ts'),
  runs: () => import('./sections/runs.ts'),
  history: () => import('./sections/history.ts'),
  fleet: () => import('./sections/fleet.ts'),
  flood: () => import('./sections/flood.ts'),
  day: () => import('./sections/day.ts'),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = chosen.find((name) => !(name in SECTIONS));
if (unknown) throw new Error(`There is no section "${unknown}". The sections: ${Object.keys(SECTIONS).join(', ')}.`);

console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`);
for (const name of chosen) {
  console.log(`\n## ${name} (load ${loadavg()[0].toFixed(1)})`);
  await (await SECTIONS[name]()).default();
}
