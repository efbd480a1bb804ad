// What submit, resume and retry do once the plane has the job.
import { Option } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Job, Why } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { EXIT } from '../exit.ts';
import { exitCodeOf, follow } from '../follow.ts';
import { whyText } from '../job-view.ts';
import type { Globals } from '../program.ts';
import { oneLine, print, printJson, tell } from '../terminal.ts';

export interface QueuedOptions extends Globals {
  follow?: boolean;
}

export const followOption = (): Option =>
  new Option('-f, --follow', "stream the output, and exit with the job's outcome");

/** A long list is not asked about job by job. */
const MAX_EXPLAINED = 20;

/** The job is safely queued by now, so a fault here must not make the command fail and the user submit it again. */
const whyOf = (client: Client, job: Job) => client.jobs.why(job.id).catch(() => undefined);

function announce(job: Job, why: Why | undefined, options: QueuedOptions): void {
  const say = options.follow || options.json ? tell : print;
  say(`Queued ${job.id}: ${oneLine(job.title)}`);
  if (!why || (options.follow && ['done', 'failed'].includes(why.code))) return;
  const runner = why.runner && !why.summary.includes(why.runner) ? `Runner ${why.runner}: ` : '';
  say(runner + whyText(why));
  if (why.code === 'no_root') say("Or cancel it, and submit it with --scratch to use the runner's own workspace.");
}

async function report(client: Client, jobs: Job[], options: QueuedOptions): Promise<(Job & { why?: Why })[]> {
  const whys = await Promise.all(jobs.slice(0, MAX_EXPLAINED).map((job) => whyOf(client, job)));
  for (const [index, job] of jobs.entries()) announce(job, whys[index], options);
  if (!options.follow) {
    if (whys.some((why) => why?.code === 'failed')) process.exitCode = EXIT.failed;
    return jobs.map((job, index) => ({ ...job, why: whys[index] }));
  }
  const ended: Job[] = [];
  for (const [index, job] of jobs.entries()) {
    if (jobs.length > 1) tell(`Following ${shortId(job.id)}: ${oneLine(job.title)}`);
    ended.push(await follow(client, job.id, { show: options.json ? 'nothing' : 'log', told: whys[index] }));
  }
  process.exitCode = exitCodeOf(ended);
  return ended;
}

/** Says who takes each job or why nobody does, and follows them if asked to. */
export async function reportQueued(client: Client, queued: Job | Job[], options: QueuedOptions): Promise<void> {
  const jobs = await report(client, [queued].flat(), options);
  if (options.json) printJson(Array.isArray(queued) ? { jobs } : jobs[0]);
}
