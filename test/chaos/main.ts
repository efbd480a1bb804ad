// npm run chaos -- --seed N. What it does and shows is in CONTRIBUTING.md.
import { fork } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { FAULTS } from './faults.ts';

const KINDS = Object.keys(FAULTS).length;
const FULL = { jobs: 1000, faults: 5 * KINDS };
const SHORT = { jobs: 150, faults: KINDS };

const atLeast = (min: number) => (text: string) => {
  if (/^\d{1,9}$/.test(text) && Number(text) >= min) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${min} to 999999999.`);
};

const { short, ...chosen } = new Command('npm run chaos --')
  .description('Runs jobs through faults. Exits with 1 if a guarantee broke, and with 2 if the run itself did.')
  .option('--seed <number>', 'chooses the jobs and the faults (default: a random one)', atLeast(0))
  .option('--jobs <number>', `how many jobs (default: ${FULL.jobs})`, atLeast(1))
  .option('--faults <number>', `how many faults (default: ${FULL.faults})`, atLeast(1))
  .option('--short', `${SHORT.jobs} jobs, and each of the ${KINDS} kinds of fault once`)
  .option('--without-fencing', 'run a copy with the fencing cut out, which must show violations')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();
const options = { seed: randomInt(1_000_000), ...(short ? SHORT : FULL), ...chosen };
console.error(`Seed ${options.seed}: ${options.jobs} jobs, ${options.faults} faults`);

// The run has a session of its own, so that it lives to clean up even when this process gets kill -9.
const run = fork(new URL('run.ts', import.meta.url), [JSON.stringify(options)], { detached: true });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => run.connected && run.disconnect());
run.on('exit', (code) => process.exit(code ?? 2));
