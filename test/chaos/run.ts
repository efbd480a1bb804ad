// One chaos run, as a child of main.ts. It ends everything that it started as soon as its parent lets go or dies.
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSandbox } from '../e2e/harness.ts';
import { startGitea } from '../fakes/gitea.ts';
import { check } from './checker.ts';
import { createWatch, startCluster } from './cluster.ts';
import { gatherEvidence } from './evidence.ts';
import { setUpForge } from './forge.ts';
import { startMaintainer } from './maintainer.ts';
import { startPerson } from './person.ts';
import { copyProgram } from './program.ts';
import { report } from './report.ts';
import { type Size, storm } from './storm.ts';
import { startSubmitter } from './workload.ts';

const EXIT = { held: 0, violated: 1, broke: 2, interrupted: 130 };

const { withoutFencing, ...size }: Size & { withoutFencing?: boolean } = JSON.parse(process.argv[2]);
/** Several times what a quiet machine needs. */
const limitSeconds = 240 + 10 * size.faults + Math.ceil(size.jobs / 2);

const sandbox = createSandbox();
const gitea = startGitea();
const watch = createWatch();
const startedAt = Date.now();
const seconds = () => Math.round((Date.now() - startedAt) / 1000);
const say = (text: string) => console.error(`${String(seconds()).padStart(4)} s  ${text}`);

function keepForStudy(): void {
  const folder = mkdtempSync(join(tmpdir(), 'bifrost-chaos-'));
  for (const [name, text] of watch.logs) writeFileSync(join(folder, name), text());
  console.error(`The ledger and the logs are in ${folder}`);
}

async function run(): Promise<number> {
  const program = copyProgram(sandbox.newFolder('program'), { withoutFencing });
  const cluster = await startCluster(sandbox, [process.execPath, program], await setUpForge(await gitea), watch);
  watch.logs.set('ledger', cluster.ledger);
  const submitter = await startSubmitter(cluster);
  const person = startPerson(submitter, size.seed);
  const cast = { cluster, submitter, person, maintainer: startMaintainer(cluster, submitter) };
  const done = await storm(size, cast, say);
  say('The faults are over. Waiting for the last jobs');
  const evidence = await gatherEvidence(cast);
  watch.logs.set('evidence.json', () => JSON.stringify({ ...evidence, ledger: undefined }, null, 2));
  const findings = check(evidence);
  console.log(`\nSeed ${size.seed}, ${seconds()} s${withoutFencing ? ', without fencing' : ''}\n`);
  console.log(report(findings, done));
  return findings.violations.length > 0 ? EXIT.violated : EXIT.held;
}

// Nobody may be left to read them, and that must not stop the cleaning up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const exitCode = await Promise.race([
  process.connected ? once(process, 'disconnect').then(() => EXIT.interrupted) : EXIT.interrupted,
  run(),
  watch.failure,
  new Promise<never>((_, reject) => process.on('uncaughtException', reject)),
  sleep(limitSeconds * 1000).then(() => Promise.reject(new Error(`The run did not end within ${limitSeconds} s.`))),
]).catch((error) => {
  console.error(error);
  return EXIT.broke;
});
try {
  if (exitCode === EXIT.broke || (exitCode === EXIT.violated && !withoutFencing)) keepForStudy();
} finally {
  await Promise.allSettled([gitea.then(({ close }) => close())]);
  await sandbox.close();
}
process.exit(exitCode);
