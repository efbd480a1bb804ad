// A job in words.
import { withNothingHidden } from '../../protocol/asking.ts';
import { filesText } from '../../protocol/file-rules.ts';
import type { Job, Why } from '../../protocol/job.ts';
import { failedText, type JobStatus } from '../../protocol/job-status.ts';
import type { Message } from '../../protocol/talk.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { aligned, type Cell } from '../output/table.ts';
import type { Style } from '../output/terminal.ts';
import { duration, fromNow, localTime, withLocalTimes } from '../output/time-text.ts';
import { spendText } from '../spending/spend-text.ts';
import { branchText, changesText, iterationsText, verificationText } from '../worktrees/work-text.ts';

const STYLES: Partial<Record<JobStatus, Style>> = {
  running: 'cyan',
  rate_limited: 'yellow',
  done: 'green',
  failed: 'red',
};

const ASKING = ['question', 'breakpoint'];

export function statusText(job: Job): string {
  if (job.question) return `${job.status} (asks)`;
  if (job.stale) return `${job.status} (stale)`;
  if (job.attachedBy) return `${job.status} (attached)`;
  return job.status === 'failed' ? failedText(job) : job.status;
}

export const statusCell = (job: Job): Cell => ({
  text: statusText(job),
  style: job.question ? 'yellow' : STYLES[job.status],
});

export const namedTitle = ({ name, title }: Pick<Job, 'name' | 'title'>): string =>
  name ? `${name}: ${title}` : title;

/** What an agent asks stays as it wrote it. */
export function whyText({ code, summary, fix }: Why): string {
  const text = process.stdout.isTTY && !ASKING.includes(code) ? withLocalTimes(summary) : summary;
  return fix ? `${text}\n${fix}` : text;
}

export const elapsed = ({ startedAt, completedAt }: Job) =>
  startedAt && completedAt && duration(Date.parse(completedAt) - Date.parse(startedAt));

function deniedText({ id, errorKind, denied, successorId }: Job): string | null {
  if (errorKind !== 'permission' || !denied?.length || successorId) return null;
  return `${withNothingHidden(denied.join('\n'))}\nTo allow that and go on: bifrost resume ${shortId(id)} --allow`;
}

const messageText = ({ by, deliveredAt, text }: Message): string =>
  `${by} (${deliveredAt ? 'delivered' : 'not delivered yet'}): ${text}`;

const workFields = (job: Job): [string, string | null][] => [
  ['Sandbox', job.sandboxed ? 'yes' : job.payload.sandbox ? 'asked for' : null],
  ['Denied', deniedText(job)],
  ['Branch', branchText(job)],
  ['Review', job.diffstat?.files ? `bifrost ${job.changeId ? 'review' : 'diff'} ${shortId(job.id)}` : null],
  ['Verification', verificationText(job)],
  [
    'Artifacts',
    job.artifacts?.length ? `${filesText(job.artifacts)}\nbifrost artifacts ${shortId(job.id)} --out DIR` : null,
  ],
  ['Loop', iterationsText(job)],
];

/** For a list: what the job waits for, or what it has to show. */
export function noteText(job: Job): string {
  const { status, after, verification } = job;
  if (job.question) return 'waits for you';
  const wakeAt = job.retryAt ?? (status === 'scheduled' ? job.scheduledAt : null);
  if (wakeAt && Date.parse(wakeAt) > Date.now()) return fromNow(wakeAt);
  if (status === 'scheduled' && after[0]) return `after ${shortId(after[0])}${after[1] ? ` +${after.length - 1}` : ''}`;
  const rounds = job.iterations && counted(job.iterations, 'iteration');
  return [changesText(job), verification?.passed && 'verified', rounds].filter(Boolean).join(', ');
}

export const warningsBesideError = ({ warnings, error }: Job): string[] =>
  warnings.filter((warning) => !error?.includes(warning));

/** How a final job ended. */
export function outcomeText(job: Job): string {
  const facts = [elapsed(job), job.usage && spendText(job.usage)].filter(Boolean).join(', ');
  const headline = `Job ${shortId(job.id)} ${statusText(job)}${facts && ` after ${facts}`}`;
  return [
    ...warningsBesideError(job).map((warning) => `warning: ${warning}`),
    job.error ? `${headline}: ${job.error}` : headline,
    ...[aligned(workFields(job))].filter(Boolean),
  ].join('\n');
}

const when = (instant: string | null) =>
  instant && `${process.stdout.isTTY ? localTime(instant) : instant} (${fromNow(instant)})`;

/** `why` is for a job that is not final. */
export function jobText(job: Job, why?: Why, messages: Message[] = []): string {
  const { prompt, topic, command, mode, cwd, project } = job.payload;
  const task = [mode, topic, command, prompt].filter(Boolean).join('\n');
  const fields = aligned([
    ['Job', job.id],
    ['Title', job.title],
    ['Name', job.name],
    ['Status', statusText(job)],
    ['Why', why && whyText(why)],
    ['Error', job.error],
    ['Warnings', warningsBesideError(job).join('\n')],
    ...workFields(job),
    ['Commit', job.commit],
    ['Failed check', job.verification?.passed === false && job.errorKind !== 'verify' && job.verification.output],
    ['After', job.after.map(shortId).join(', ')],
    ['Inherits', job.inherit.join(', ')],
    ['Type', job.type],
    ['Backend', job.model ? `${job.backend} (${job.model})` : job.backend],
    ['Runner', job.runnerName ?? job.runner],
    ['Repository', job.payload.repo],
    ['Folder', job.folder ?? [project, cwd].filter(Boolean).join('/')],
    ['Attachments', filesText(job.payload.attachments)],
    ['Labels', job.labels.join(', ')],
    ['Priority', job.priority || null],
    ['Attempt', job.attempt > 0 && `${job.attempt} of ${job.maxAttempts}`],
    ['Session', job.sessionId],
    ['Parent', job.parentId],
    ['Taken up by', job.successorId],
    ['Run', job.runId],
    ['Created', when(job.createdAt)],
    ['Created by', job.createdBy],
    ['Metadata', job.metadata != null && JSON.stringify(job.metadata)],
    ['Scheduled', when(job.scheduledAt)],
    ['Started', when(job.startedAt)],
    ['Retry', when(job.retryAt)],
    ['Ended', when(job.completedAt)],
    ['Usage', job.usage && spendText(job.usage)],
    ['Exit code', job.exitCode],
    ['Allowed', job.payload.allow?.join('\n')],
    ['Task', task !== job.title && task],
    ['Messages', messages.map(messageText).join('\n')],
  ]);
  return job.output ? `${fields}\n\n${job.output.trimEnd()}` : fields;
}
