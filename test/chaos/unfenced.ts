// Cuts the fencing out of a copy of the built program, to show that the checker notices. Bifrost has no such switch.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PATCHES = [
  {
    what: "the plane's check of a report's fencing token",
    folder: 'dist/worker',
    from: ' && job.leases.length === lease && job.runnerName === runner',
    to: '',
  },
  {
    what: "the guard that ends a portable job's agent by its deadline",
    folder: 'dist/node',
    from: 'deadlineFile: held.deadlineFile',
    to: 'deadlineFile: undefined',
  },
];

export function cutOutFencing(copy: string): void {
  for (const { what, folder, from, to } of PATCHES) {
    const bundles = readdirSync(join(copy, folder)).map((name) => join(copy, folder, name));
    const matching = bundles.filter((file) => file.endsWith('.js') && readFileSync(file, 'utf8').includes(from));
    if (matching.length === 0) {
      throw new Error(`Cannot take out ${what}: ${folder} no longer has "${from}". Update test/chaos/unfenced.ts.`);
    }
    for (const file of matching) writeFileSync(file, readFileSync(file, 'utf8').replaceAll(from, to));
  }
}
