// npm run bench [-- SECTION...]. docs/performance.md has the method.
import { execFileSync } from 'node:child_process';
import { cpus, loadavg, totalmem } from 'node:os';

const SECTIONS = {
  queues: () => import('./sections/queues.ts'),
  release: () => import('./sections/release.ts'),
  profile: () => import('./sections/profile.ts'),
  flow: () => import('./sections/flow.ts'),
  worktree: () => import('./sections/worktree.ts'),
  install: () => import('./sections/install.ts'),
  sandbox: () => import('./sections/sandbox.ts'),
  runs: () => import('./sections/runs.ts'),
  history: () => import('./sections/history.ts'),
  fleet: () => import('./sections/fleet.ts'),
  flood: () => import('./sections/flood.ts'),
  requests: () => import('./sections/requests.ts'),
  pages: () => import('./sections/pages.ts'),
  idle: () => import('./sections/idle.ts'),
  day: () => import('./sections/day.ts'),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = chosen.find((name) => !(name in SECTIONS));
if (unknown) throw new Error(`There is no section "${unknown}". The sections: ${Object.keys(SECTIONS).join(', ')}.`);

if (chosen.length > 1) {
  // A process each, since one that has grown starts programs more slowly, which would flatter the comparisons.
  for (const name of chosen)
    execFileSync(process.execPath, [...process.execArgv, process.argv[1], name], { stdio: 'inherit' });
} else {
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`;
  console.log(`\n## ${chosen[0]} (${machine}, load ${loadavg()[0].toFixed(1)})`);
  await (await SECTIONS[chosen[0]]()).default();
}
