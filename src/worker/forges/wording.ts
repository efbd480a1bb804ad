// What Bifrost writes on a forge. Whatever an agent or a user wrote is defused first.
import { defused } from '../../protocol/forge-text.ts';
import type { Usage } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { pullRequestState } from '../../protocol/pull-request-state.ts';
import { counted, cutMiddle, shortId } from '../../protocol/text.ts';
import { addUsage, costText } from '../../protocol/usage.ts';
import type { ChangeRow } from '../changes/schema.ts';
import type { JobSummary, LiveIssue } from './store.ts';

/** GitHub takes 65,536 characters, and defusing can double a text. */
const QUOTED_CHARS = 10_000;

export const MARK_START = '<!-- bifrost:';

export const markOf = (key: string): string => `${MARK_START}${key} -->`;

export const marked = (key: string, text: string): string => `${markOf(key)}\n${text}`;

export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n');

/** As a quotation, so that a block which it leaves open ends with it. */
export const quotation = (text: string): string =>
  defused(cutMiddle(text.trim().replace(/\r\n?/g, '\n'), QUOTED_CHARS)).replace(/^/gm, '> ');

export const noForge = (remote: string): string =>
  `No forge has the repository ${remote}. An admin can connect it: bifrost forge add ${remote}`;

export const spentBy = (jobs: JobSummary[]): Usage | null =>
  jobs.reduce<Usage | null>((total, { usage }) => (usage ? addUsage(total, usage) : total), null);

function verificationText({ verified, asked: { check } }: ChangeRow): string {
  if (!check) return 'The job had no check of its own.';
  return paragraphs(verified ? 'This passed:' : 'This has not passed on the last commit:', quotation(check.command));
}

export function description(change: ChangeRow, jobs: JobSummary[], task: string, closes?: number): string {
  const summary = jobs.find(({ id }) => id === change.head.summaryJobId)?.lastMessage;
  const spent = spentBy(jobs);
  const cost = spent
    ? `${costText(spent)}, for ${counted(spent.inputTokens + spent.outputTokens, 'token')}`
    : 'unknown';
  const text = paragraphs(
    closes !== undefined && `Closes #${closes}`,
    '### Task',
    quotation(task),
    summary && paragraphs("### The agent's summary", quotation(summary)),
    '### Verification',
    verificationText(change),
    `Cost: ${cost}, in ${counted(jobs.length, 'job')}. This is Bifrost's change \`${shortId(change.id)}\`.`,
  );
  return marked(change.id, text);
}

const GO_ON = 'To go on, comment `/bifrost` with what to do.';

/** A job's error can name a runner's files, so it stays off the forge. */
function stateText({ job, change }: LiveIssue): string | undefined {
  if (!job) return undefined;
  const id = shortId(job.id);
  const shown = change?.pull?.shown;
  if (job.isAsking) return `Job \`${id}\` waits for an answer. See: \`bifrost inbox\``;
  if (shown) {
    const atWork = !isFinal(job.status) && ` Job \`${id}\` is at work on it.`;
    return `Pull request #${shown.number}: ${pullRequestState(shown)}.${atWork || ''}`;
  }
  if (change?.state === 'landed' || change?.state === 'discarded')
    return `The work of job \`${id}\` was ${change.state}.`;
  switch (job.status) {
    case 'running':
      return `Job \`${id}\` is at work on this.`;
    case 'cancelled':
      return `Job \`${id}\` was cancelled. ${GO_ON}`;
    case 'failed':
      return `Job \`${id}\` failed (${job.errorKind}). See: \`bifrost why ${id}\`. ${GO_ON}`;
    case 'done':
      return change
        ? `Job \`${id}\` is done, and has no pull request yet. See: \`bifrost why ${id}\``
        : paragraphs(`Job \`${id}\` changed nothing. ${GO_ON}`, job.lastMessage && quotation(job.lastMessage));
    default:
      return `Job \`${id}\` is waiting its turn. See: \`bifrost why ${id}\``;
  }
}

export const progressText = (live: LiveIssue): string =>
  `**Bifrost:** ${paragraphs(live.issue.notice, stateText(live))}`;

export const PARTIAL_ISSUE =
  'The agent did not get all of this issue: a part is within an HTML tag that can hide it, or is too long. If that part matters, comment `/bifrost` with it.';

export const EDITED_COMMAND = 'A `/bifrost` comment was edited, so it does not count. Post it anew.';

export const editedIssue = (label: string): string =>
  `This issue may have been edited since the go-ahead, so no job has started. Read it again, then comment \`/bifrost\`, or take the label ${defused(label)} off and put it back.`;
