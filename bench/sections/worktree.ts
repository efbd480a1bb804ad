// From submit to the agent's start in a prepared worktree, beside doing the same by hand, in alternating rounds.
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { allItems } from '../../src/runner/workspace/prepared/items.ts';
import { createSandbox, until } from '../../test/e2e/harness.ts';
import { median, repeat, rounded, timed, verdict } from '../figures.ts';
import { nodeProject } from '../node-project.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

/** So that no measure pays for writing out the one before. */
const flush = () => execa`sync`;

function benchOf(sandbox, { jobs }) {
  /** The time is taken by the fake agent, so it includes the start of its Node. */
  async function start(worktree): Promise<number> {
    const stamp = join(sandbox.root, 'started');
    const payload = { backend: 'claude', cwd: sandbox.folder, worktree, prompt: `@sh date +%s%3N > ${stamp}` };
    const submittedAt = Date.now();
    const job = await jobs.wait((await jobs.submit({ type: 'session', payload })).id);
    if (job.status !== 'done' || job.warnings.length > 0) throw new Error(`${job.error} ${job.warnings}`);
    return Number(readFileSync(stamp, 'utf8')) - submittedAt;
  }
  async function atRest(since: number, hasSetup: boolean) {
    const isNewSpare = ({ role, isReady, setup, madeAt }) =>
      role === 'spare' && isReady && Boolean(setup) === hasSetup && Date.parse(madeAt) > since;
    await until('a spare', () => allItems(sandbox.home).some(isNewSpare));
    await flush();
  }
  /** Three jobs: the first, one after a pause, as when jobs last minutes, and one with no pause. */
  async function threeJobs(worktree, hasSetup: boolean) {
    await flush();
    const began = Date.now();
    const first = await start(worktree);
    await atRest(began, hasSetup);
    const later = await start(worktree);
    const resumed = Date.now();
    const atOnce = await start(worktree);
    await atRest(resumed, hasSetup);
    return { first, later, atOnce };
  }
  return { start, threeJobs };
}

function report(baseline: string, rounds, targets: { first?: number; later: number }) {
  const of = (figure: string) => median(rounds.map((round) => round[figure]));
  const names = { first: 'the first job', later: 'a later job', atOnce: 'a job right after another has started' };
  console.table(
    rounds.map((round) => Object.fromEntries(Object.entries(round).map(([name, ms]) => [name, rounded(ms)]))),
  );
  for (const [figure, name] of Object.entries(names)) {
    const ratio = of(figure) / of('byHand');
    const text = `${name}: ${rounded(of(figure))} ms, ${rounded(ratio)} times the ${rounded(of('byHand'))} ms of ${baseline}`;
    if (targets[figure]) verdict(`${text} (at most ${targets[figure]})`, ratio <= targets[figure]);
    else console.log(`        ${text}`);
  }
}

export default async function worktree() {
  const sandbox = createSandbox();
  try {
    const { repo, npm } = await nodeProject(sandbox);
    const { start, threeJobs } = benchOf(sandbox, (await sandbox.up()).client);
    const packages = join(sandbox.folder, 'node_modules');
    const byHand = (work) => flush().then(() => timed(work));

    console.log(`        a worktree with nothing to prepare: ${median(await repeat(5, () => start(true)))} ms`);
    const copies = await repeat(ROUNDS, async (round) => {
      // After a change, a job is a first one again.
      utimesSync(packages, new Date(), new Date());
      const copy = () => execa`cp -a ${packages} ${join(sandbox.root, `copy${round}`)}`;
      return { byHand: await byHand(copy), ...(await threeJobs({ copy: ['node_modules'] }, false)) };
    });
    report('cp -a', copies, { first: 1.3, later: 0.25 });

    await sandbox.json(['root', 'add', '.', '--setup', 'npm ci', '--setup-needs', 'package-lock.json']);
    const installs = await repeat(ROUNDS, async (round) => {
      repo.commit({ 'package-lock.json': `${readFileSync(join(sandbox.folder, 'package-lock.json'))}\n` });
      const clone = join(sandbox.root, `clone${round}`);
      repo.git('clone', '.', clone);
      return { byHand: await byHand(() => npm('ci', clone)), ...(await threeJobs(true, true)) };
    });
    report('npm ci', installs, { later: 0.25 });
  } finally {
    await sandbox.close();
  }
}
