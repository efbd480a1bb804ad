// What submit, resume and retry do once the plane has the job.

import { Option } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Job, Why } from '../../protocol/job.ts';
import { counted, cutEnd, shortId } from '../../protocol/text.ts';
import { worktreeOptions } from '../../protocol/work.ts';
import { awaitLanding } from '../changes/landing.ts';
import { landingText } from '../changes/view.ts';
import { EXIT } from '../exit.ts';
import { withOwnName } from '../invocation.ts';
import { exitCodeOf, follow } from '../jobs/follow.ts';
import { whyText } from '../jobs/view.ts';
import { aligned } from '../output/table.ts';
import { oneLine, print, printJson, tell, warn } from '../output/terminal.ts';
import { fromNow, localTime, machineZone } from '../output/time-text.ts';
import type { Globals } from '../program.ts';
import { warnOfFleet } from './fleet-warnings.ts';
import { modelWarnings } from './model-warning.ts';

export interface QueuedOptions extends Globals {
  follow?: boolean;
}

export const followOption = (): Option =>
  new Option('-f, --follow', "stream the output, and exit with the job's outcome");

/** A long list is not asked about job by job. */
const MAX_EXPLAINED = 20;
const TITLE_CHARS = 70;
/** Reasons to wait that pass by themselves, and that any list has. */
const IN_ORDER = ['starting', 'running', 'done', 'runner_busy', 'folder_busy', 'scheduled', 'dependency'];

/** The job is safely queued by now, so a fault here must not make the command fail and the user submit it again. */
const whyOf = (client: Client, job: Job) => client.jobs.why(job.id).catch(() => undefined);

export const startText = ({ scheduledAt }: Job) =>
  scheduledAt && `Not before ${localTime(scheduledAt)}, ${machineZone()} time (${fromNow(scheduledAt)}).`;

function* announcement(job: Job, why: Why | undefined, isFollowed?: boolean): Generator<string> {
  yield `Queued ${job.id}: ${oneLine(job.title)}`;
  const start = job.status === 'scheduled' && startText(job);
  if (start) yield start;
  if (!why || (start && why.code === 'scheduled') || (isFollowed && ['done', 'failed'].includes(why.code))) return;
  const runner = why.runner && !why.summary.includes(why.runner) ? `Runner ${why.runner}: ` : '';
  yield runner + whyText(why);
  if (why.code === 'no_root') yield "Or cancel it, and submit it with --scratch to use the runner's own workspace.";
}

/** A line a job, and then each thing that is in the way, once. */
function* listAnnouncement(jobs: Job[], whys: (Why | undefined)[]): Generator<string> {
  yield `Queued ${counted(jobs.length, 'job')}.`;
  const names = new Map(jobs.map(({ id, name }) => [id, name]));
  const starts = new Set(jobs.map(startText));
  const rows = jobs.map((job): [string, string] => {
    const after = job.after.length > 0 && `(after ${job.after.map((id) => names.get(id) ?? shortId(id)).join(', ')})`;
    const notes = [cutEnd(oneLine(job.title), TITLE_CHARS), after, starts.size > 1 && startText(job)];
    return [`  ${shortId(job.id)}  ${job.name ?? ''}`.trimEnd(), notes.filter(Boolean).join('  ')];
  });
  yield aligned(rows);
  const [start] = starts;
  if (start && starts.size === 1) yield start;
  yield* new Set(whys.flatMap((why) => (why && !IN_ORDER.includes(why.code) ? whyText(why) : [])));
}

async function announce(
  client: Client,
  jobs: Job[],
  options: QueuedOptions,
  warnings: string[],
): Promise<(Job & { why?: Why })[]> {
  const whys = await Promise.all(jobs.slice(0, MAX_EXPLAINED).map((job) => whyOf(client, job)));
  const [only] = jobs.length === 1 ? jobs : [];
  const lines = only ? announcement(only, whys[0], options.follow) : listAnnouncement(jobs, whys);
  (options.follow || options.json ? tell : print)(withOwnName([...lines].join('\n')));
  warn(new Set([...jobs.flatMap(modelWarnings), ...warnings]));
  // Behind a time, another job or a paused queue, and far down a list, nothing has yet said what a job lacks.
  const isUnexplained = (why?: Why) => !why || ['scheduled', 'dependency', 'paused'].includes(why.code);
  await warnOfFleet(
    client,
    jobs.filter((_, index) => isUnexplained(whys[index])),
  );
  if (!options.follow) {
    if (whys.some((why) => why?.code === 'failed')) process.exitCode = EXIT.failed;
    return jobs.map((job, index) => ({ ...job, why: whys[index] }));
  }
  const refusedWith = process.exitCode;
  const ended: Job[] = [];
  for (const [index, job] of jobs.entries()) {
    if (jobs.length > 1) tell(`Following ${shortId(job.id)}: ${oneLine(job.title)}`);
    ended.push(await follow(client, job.id, { show: options.json ? 'nothing' : 'log', told: only && whys[index] }));
  }
  process.exitCode = refusedWith || exitCodeOf(ended);
  const landing = ended.flatMap(({ status, payload, changeId }) =>
    status === 'done' && worktreeOptions(payload.worktree)?.land ? (changeId ?? []) : [],
  );
  for (const change of await awaitLanding(client, landing)) tell(landingText(change));
  return ended;
}

/** Says who takes each job or why nobody does, and follows them if asked to. */
export async function announceQueued(
  client: Client,
  queued: Job | Job[],
  options: QueuedOptions,
  warnings: string[] = [],
): Promise<void> {
  const jobs = await announce(client, [queued].flat(), options, warnings);
  if (options.json) printJson(Array.isArray(queued) ? { jobs } : jobs[0]);
}
