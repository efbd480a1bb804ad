// What the morning report says, apart from how it is set. All of its texts are plain: a format escapes them.

import { win32 } from 'node:path';
import { questionText } from '../../protocol/asking.ts';
import type { Change } from '../../protocol/change.ts';
import type { Job } from '../../protocol/job.ts';
import { failureKind } from '../../protocol/job-status.ts';
import { type ExplainedJob, REPORT_MAX_JOBS, type Report } from '../../protocol/report.ts';
import { counted, cutEnd, shortId } from '../../protocol/text.ts';
import { costText } from '../../protocol/usage.ts';
import { ENDED_ON_A_QUESTION } from '../../protocol/work.ts';
import { cautionsOf, checkText } from '../changes/view.ts';
import { elapsed, namedTitle, statusText, warningsBesideError } from '../jobs/view.ts';
import { oneLine } from '../output/terminal.ts';
import { duration, localTime, machineZone, withLocalTimes } from '../output/time-text.ts';
import { spendText, totalOf } from '../spending/spend-text.ts';
import { branchText, changesText, iterationsText, verificationText } from '../worktrees/work-text.ts';

const TITLE_CHARS = 90;
const QUOTE_CHARS = 200;
const ERROR_CHARS = 400;

export interface Entry {
  tone: 'good' | 'doubtful' | 'bad' | 'plain';
  title: string;
  /** Set apart as code, to be copied. */
  command?: string;
  details: string[];
}

export interface Section {
  heading: string;
  entries: Entry[];
  remark?: string;
}

export interface Outline {
  heading: string;
  summary: string[];
  sections: Section[];
}

type Maybe = string | false | null | undefined;
const present = (texts: Maybe[]): string[] => texts.flatMap((text) => (text && oneLine(text)) || []);
const listed = (...texts: Maybe[]): string => present(texts).join(' · ');
const quote = (text: string | null, chars: number) => text && cutEnd(oneLine(text), chars);

const warningsOf = (job: Job) =>
  warningsBesideError(job)
    .slice(0, 3)
    .map((each) => `Warning: ${quote(each, ERROR_CHARS)}`);

const entry = (job: Job, tone: Entry['tone'], verb: string, details: Maybe[]): Entry => ({
  tone,
  title: cutEnd(oneLine(namedTitle(job)), TITLE_CHARS),
  command: `bifrost ${verb} ${shortId(job.id)}`,
  details: present([...details, ...warningsOf(job)]),
});

const effort = (job: Job) => [iterationsText(job), elapsed(job), job.usage?.costUsd ? costText(job.usage) : null];

function said({ lastMessage, output }: Job): Maybe {
  const words = quote(lastMessage ?? output, QUOTE_CHARS);
  return words && `"${words}"`;
}

/** Windows' rules split a path from any runner. */
const repositoryOf = ({ payload: { project, cwd, repo } }: Job): string =>
  project ?? win32.basename(cwd ?? repo ?? '', '.git');

const onItsMachine = (text: string, { runnerName }: Job): string => (runnerName ? `${text} on ${runnerName}` : text);

const toReview = (job: Job): Entry =>
  entry(job, job.verification?.passed ? 'good' : 'doubtful', 'diff', [
    listed(
      repositoryOf(job),
      job.branch && onItsMachine(job.branch, job),
      job.pushed && 'pushed',
      changesText(job),
      quote(verificationText(job), TITLE_CHARS) ?? 'not verified',
      ...effort(job),
    ),
    said(job),
  ]);

/** `head` is its head job, if that ended in the report's time. */
const toLand = (change: Change, head?: Job): Entry => ({
  tone: change.errorKind ? 'bad' : change.verified && change.finished ? 'good' : 'doubtful',
  title: cutEnd(oneLine(namedTitle({ name: head?.name ?? null, title: change.title })), TITLE_CHARS),
  command: `bifrost review ${shortId(change.id)}`,
  details: present([
    listed(
      change.state === 'landing' && 'landing',
      win32.basename(change.repository ?? ''),
      `${change.branch} on ${change.runnerName}`,
      head?.pushed && 'pushed',
      changesText(change),
      (change.verified && head && quote(verificationText(head), TITLE_CHARS)) || checkText(change),
      ...(head ? effort(head) : []),
    ),
    listed(...cautionsOf(change)),
    quote(change.error ?? change.note, ERROR_CHARS),
    head && said(head),
    ...(head ? warningsOf(head) : []),
  ]),
});

/** A plane of an earlier release knows no changes, and has only the jobs that made a branch. */
function branchSections({ changes, branches, counts }: Report): Section[] {
  if (!changes) return section('Branches to review', counts.branches, branches.map(toReview), 'done');
  const headOf = ({ summaryJobId }: Change) => branches.find(({ id }) => id === summaryJobId);
  const entries = changes.map((change) => toLand(change, headOf(change)));
  const closed = branches.filter((job) => !changes.some(({ jobIds }) => jobIds.includes(job.id)));
  const remark = 'To read them in this order: bifrost review. To land them: bifrost land --all';
  return [
    ...section('Branches to review', entries.length, entries, 'done').map((each) => ({ ...each, remark })),
    ...section('Done, and landed or discarded', closed.length, closed.map(finished), 'done'),
  ];
}

const finished = (job: Job): Entry =>
  entry(job, 'good', 'show', [
    listed(job.type, changesText(job), quote(verificationText(job), TITLE_CHARS), ...effort(job)),
    said(job),
  ]);

const asking = (job: Job): Entry =>
  entry({ ...job, warnings: job.warnings.filter((warning) => warning !== ENDED_ON_A_QUESTION) }, 'doubtful', 'show', [
    said(job),
    `It changed nothing. To answer: bifrost resume ${shortId(job.id)} "ANSWER"`,
  ]);

function failed(job: ExplainedJob): Entry {
  const [cause = '', ...rest] = cutEnd(job.error ?? '', ERROR_CHARS).split('\n');
  const hasOwnFix = /bifrost (resume|retry|run:iterate) \w{8}/.test(cause);
  return entry(job, 'bad', 'show', [
    `${failureKind(job)}: ${cause}`,
    rest.join(' '),
    Boolean(job.diffstat?.files) && `${onItsMachine('Its work so far', job)}: ${branchText(job)}`,
    !hasOwnFix && job.why.fix,
  ]);
}

const open = (job: ExplainedJob): Entry =>
  entry(job, job.status === 'running' && !job.stale ? 'plain' : 'doubtful', 'why', [
    `${statusText(job)}: ${withLocalTimes(job.why.summary)}`,
    job.why.fix,
  ]);

/** A request may be cut here, so it leads to where all of it is shown. */
const unanswered = (job: Job): Entry =>
  entry(job, 'doubtful', 'why', [job.question && quote(questionText(job.question), ERROR_CHARS)]);

const cancelled = (job: Job): Entry => entry(job, 'plain', 'show', [quote(job.error, ERROR_CHARS)]);

function section(heading: string, count: number, entries: Entry[], statuses: string): Section[] {
  if (entries.length === 0) return [];
  const more = count - entries.length;
  const remark = more > 0 ? `And ${more.toLocaleString('en')} more: bifrost list --status ${statuses}` : undefined;
  return [{ heading: `${heading} (${count.toLocaleString('en')})`, entries, remark }];
}

const tally = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .flatMap(([word, count]) => (count > 0 ? `${count.toLocaleString('en')} ${word}` : []))
    .join(', ');

export const openJobsText = ({ running, rate_limited, pending, scheduled }: Report['counts']): string =>
  tally(
    Object.fromEntries(
      Object.entries({ running, 'rate-limited': rate_limited, pending, scheduled }).map(([word, count]) => [
        count >= REPORT_MAX_JOBS ? `or more ${word}` : word,
        count,
      ]),
    ),
  );

function summaryOf({ counts, limits, spend, truncated, changes }: Report): string[] {
  const { done, failed, cancelled } = counts;
  const branches = changes?.length ?? counts.branches;
  const verified = changes?.filter((change) => change.verified).length ?? counts.verified;
  const jobs = present([tally({ done, failed, cancelled }), openJobsText(counts)]).join(', ');
  const total = totalOf(spend);
  const lacking =
    total.unpriced > 0 && total.costUsd !== null ? ` (unknown for ${counted(total.unpriced, 'job')})` : '';
  return present([
    jobs ? `Jobs: ${jobs}.` : 'No job has ended, and none is waiting.',
    branches > 0 &&
      `To review: ${counted(branches, 'branch', 'branches')}, ${verified === branches ? 'all' : verified.toLocaleString('en')} verified.`,
    limits.waits > 0 &&
      `Lost to limits: ${duration(limits.seconds * 1000)}, in ${counted(limits.waits, 'wait')} by ${counted(limits.jobs, 'job')}.`,
    spend.length > 0 && `Spent: ${spendText(total)}${lacking}.`,
    truncated &&
      `A report covers the ${REPORT_MAX_JOBS.toLocaleString('en')} jobs that ended last, and as many of each open status. There are more.`,
  ]);
}

/** What needs the reader comes first. */
export function outlineOf(report: Report): Outline {
  const { counts, spend, questions = [] } = report;
  const others = report.finished.filter((job) => !questions.some(({ id }) => id === job.id));
  const [asks, goOn] = [report.open.filter((job) => job.question), report.open.filter((job) => !job.question)];
  const waiting = counts.running + counts.rate_limited + counts.pending + counts.scheduled - asks.length;
  const models = spend.map((each): Entry => {
    const title = `${each.backend}${each.model ? ` ${each.model}` : ''}: ${counted(each.jobs, 'job')}, ${spendText(each)}`;
    return { tone: 'plain', title, details: [] };
  });
  return {
    heading: `Bifrost report, ${localTime(report.since)} to ${localTime(report.until)} (${machineZone()})`,
    summary: summaryOf(report),
    sections: [
      ...section('Waiting for your answer', asks.length, asks.map(unanswered), 'running,scheduled'),
      ...section('Failed', counts.failed, report.failed.map(failed), 'failed'),
      ...section('Ended on a question', questions.length, questions.map(asking), 'done'),
      ...section('Still open', waiting, goOn.map(open), 'running,rate_limited,pending,scheduled'),
      ...branchSections(report),
      ...section(
        'Done, with no branch to review',
        counts.done - counts.branches - questions.length,
        others.map(finished),
        'done',
      ),
      ...section('Cancelled', counts.cancelled, report.cancelled.map(cancelled), 'cancelled'),
      ...(models.length > 1 ? [{ heading: 'Spent by model', entries: models }] : []),
    ],
  };
}
