// Today's code beside the latest release, under the load of the `queues` section, in alternating rounds.
import { dirname, join } from 'node:path';
import { RELEASES, setup, TODAY } from '../../test/compatibility/builds.ts';
import { median, rounded, verdict } from '../figures.ts';
import { measure } from '../load.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const FIGURES = { startMs: 'submit to start, ms', single: 'jobs/s, 1 a request', bulk: 'jobs/s, 100 a request' };

/** Each build is started by its own benchmark's code. */
async function measureBuild({ folder }) {
  const [{ SYSTEMS }, { createSandbox }] = await Promise.all(
    ['bench/systems.ts', 'test/e2e/harness.ts'].map((file) => import(join(folder, file))),
  );
  const sandbox = createSandbox();
  return SYSTEMS.Bifrost(sandbox).then(measure).finally(sandbox.close);
}

export default async function release() {
  // No peer takes part, so this Node will do.
  process.env.BENCH_PREFIX = dirname(dirname(process.execPath));
  await setup();
  const released = RELEASES.at(-1);
  const [today, before] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    before.push(await measureBuild(released));
    today.push(await measureBuild(TODAY));
  }
  const of = (rounds, figure) => rounded(median(rounds.map((round) => round[figure])));
  const row = (rounds) =>
    Object.fromEntries(Object.entries(FIGURES).map(([figure, name]) => [name, of(rounds, figure)]));
  console.table({ today: row(today), [released.version]: row(before) });
  for (const [figure, name] of Object.entries(FIGURES)) {
    const ratio = of(today, figure) / of(before, figure);
    verdict(
      `${name}: ${rounded(ratio)} times the release's (within 10%)`,
      figure === 'startMs' ? ratio <= 1.1 : ratio >= 0.9,
    );
  }
}
