import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { Claim, type Entrance } from '../../runner/attach/claims.ts';
import { TREE_VARIABLE } from '../../runner/process/tree.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { whyText } from '../jobs/view.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { printJson, tell, warn } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { placeToAttach } from './refusals.ts';

interface Options extends Globals {
  finish?: boolean;
}

const POLL_MS = 100;
const CHECK_MS = 1000;
/** The plane starts a claimed job at its runner's next exchange, unless it will not at all. */
const START_MS = 60_000;

/** The runner has its own of these, or none, and they describe this terminal. */
const OF_THE_TERMINAL =
  /^((COLOR)?TERM\w*|TMUX\w*|LANG|LC_\w+|(NO|FORCE)_COLOR|LINES|COLUMNS|EDITOR|VISUAL|(WAYLAND_)?DISPLAY|SSH_\w+)$/;

async function entranceFor(claim: Claim, client: Client, check: (job: Job) => void): Promise<Entrance> {
  let [checkAt, ranAt] = [performance.now() + CHECK_MS, performance.now()];
  for (; ; await sleep(POLL_MS)) {
    const entrance = claim.take();
    if (entrance) return entrance;
    if (performance.now() < checkAt) continue;
    const job = await client.jobs.get(claim.jobId);
    check(job);
    checkAt = performance.now() + CHECK_MS;
    if (job.status === 'running' && !job.stale) ranAt = performance.now();
    if (performance.now() - ranAt > START_MS)
      throw new Error(`Its runner was not given the job. ${whyText(await client.jobs.why(job.id))}`);
  }
}

/** Says whether the person left in the ordinary way. */
async function enter({ file, args, folder, environment, isShell }: Entrance, claim: Claim): Promise<boolean> {
  const part = (variables: NodeJS.ProcessEnv, isWanted: boolean) =>
    Object.fromEntries(Object.entries(variables).filter(([name]) => OF_THE_TERMINAL.test(name) === isWanted));
  const env = { ...part(environment, false), ...part(process.env, true), [TREE_VARIABLE]: claim.holder };
  // The terminal sends these to both of us, and they are meant for the CLI.
  const signals = ['SIGINT', 'SIGQUIT'];
  const ignore = () => {};
  for (const signal of signals) process.on(signal, ignore);
  try {
    const child: ChildProcess = spawn(file, args, { cwd: folder, env, stdio: 'inherit' });
    const [code] = await once(child, 'exit');
    return isShell ? code !== null : code === 0;
  } finally {
    for (const signal of signals) process.off(signal, ignore);
  }
}

function sequel({ id, status, folder }: Job, hasFinished: boolean): string {
  const job = shortId(id);
  if (isFinal(status) && !(hasFinished && status === 'done'))
    return `Job ${job} has ended meanwhile, as ${status}. What you changed is kept in ${folder}. To go on: bifrost resume ${job}`;
  return `Job ${job} ${hasFinished ? 'is checked and committed as it is' : 'goes on'}. To follow it: bifrost logs ${job} --follow`;
}

async function attach(id: string, options: Options): Promise<void> {
  const client = connect(options);
  const check = (job: Job) => placeToAttach(job, homeOf(environmentWith(options)));
  let job = await client.jobs.get(id);
  check(job);
  const isStarting = () => job.status === 'running' && !job.sessionId && !job.attachedBy;
  if (isStarting()) tell('Waiting for its agent to start.');
  for (; isStarting(); check(job)) job = await sleep(CHECK_MS).then(() => client.jobs.get(job.id));
  // A runner's token has no session.
  const { name } = await client.sessions.current().catch(() => ({ name: userInfo().username }));
  const claim = Claim.make(check(job), job.id, name);
  let hasFinished = false;
  try {
    tell(`Pausing job ${shortId(job.id)}.`);
    const entrance = await entranceFor(claim, client, check);
    if (!process.stdin.isTTY) warn(['This is no terminal, so the CLI may leave at once. With ssh, add -t.']);
    if (entrance.note) tell(entrance.note);
    tell(
      `You are in ${entrance.folder}. When you exit, ${options.finish ? 'the work is checked and committed' : 'the job goes on'}.`,
    );
    const hasLeftWell = await enter(entrance, claim);
    hasFinished = hasLeftWell && options.finish === true;
    if (!hasLeftWell)
      warn([`The CLI ended with an error${options.finish ? ', so the work does not count as finished' : ''}.`]);
  } finally {
    if (claim.stage === 'asks') claim.remove();
    else claim.moveTo(hasFinished ? 'finished' : 'left');
  }
  // The runner needs no plane to take the job back.
  job = await client.jobs.get(job.id).catch(() => job);
  if (options.json) printJson(job);
  else tell(sequel(job, hasFinished));
}

export default (command: Command) =>
  command
    .description("on its runner's machine, pause a job and work in its agent's own CLI, in the same session and folder")
    .argument(...JOB_ID)
    .option('--finish', 'when you exit, check and commit the work, and do not let the agent go on')
    .addHelpText('after', examples('attach 3f2a', 'attach 3f2a --finish'))
    .action(attach);
