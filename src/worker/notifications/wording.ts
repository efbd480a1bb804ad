// What each event says.
import { answerAdvice, questionText } from '../../protocol/asking.ts';
import type { Job } from '../../protocol/job.ts';
import type { Notification } from '../../protocol/notification.ts';
import type { Question } from '../../protocol/talk.ts';
import { counted, cutEnd, cutMiddle, shortId } from '../../protocol/text.ts';
import { ENDED_ON_A_QUESTION, worktreeOptions } from '../../protocol/work.ts';
import { startAgain } from '../dispatch/why.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { iso } from '../time.ts';

export type News = Omit<Notification, 'timestamp'>;

/** At three bytes each, this many fit ntfy's 4,096 bytes. They fit Discord's 2,000 characters too. */
const TEXT_CHARS = 1350;
const TITLE_CHARS = 200;
const DETAIL_CHARS = 700;

export const newsText = (title: string, detail: string | null, ...advice: (string | null)[]): string =>
  cutEnd(
    [cutEnd(title, TITLE_CHARS), detail && cutMiddle(detail.trim(), DETAIL_CHARS), ...advice]
      .filter(Boolean)
      .join('\n'),
    TEXT_CHARS,
  );

function jobText(job: Job): string {
  const id = shortId(job.id);
  if (job.status === 'done') {
    const branch = job.branch && `Branch: ${job.branch} on ${job.runnerName}`;
    return newsText(job.title, job.lastMessage ?? job.output, branch, `See: bifrost show ${id}`);
  }
  if (job.status === 'failed') return newsText(job.title, job.error, `See: bifrost why ${id}`);
  const next = job.autoRetry ? `It goes on by itself at ${job.retryAt}.` : `Carry on with: bifrost resume ${id}`;
  return newsText(job.title, job.error, next);
}

function outlineOf(job: Job): News['data']['job'] {
  const { id, title, status, errorKind, retryAt, runnerName, branch, scheduleId } = job;
  return { id, title, status, errorKind, retryAt, runnerName, branch, scheduleId };
}

/** What a job that has just ended has put into the inbox. */
function itemOf({ id, status, warnings, changeId, payload }: Job): string | undefined {
  if (status === 'failed' || warnings.includes(ENDED_ON_A_QUESTION)) return id;
  return status === 'done' && changeId && !worktreeOptions(payload.worktree)?.land ? changeId : undefined;
}

export const jobNews = (type: 'done' | 'failed' | 'rate_limited', job: Job): News => ({
  type,
  data: { text: jobText(job), job: outlineOf(job), item: itemOf(job) },
});

export function questionNews(job: Job, question: Question): News {
  const { id, kind } = question;
  const text = newsText(job.title, questionText(question), answerAdvice(job.id, question));
  return { type: 'approval_needed', data: { text, job: outlineOf(job), question: { id, kind }, item: job.id } };
}

export function offlineNews(runner: RunnerRow, jobs: number): News {
  const { name } = runner;
  const lastHeartbeatAt = iso(runner.lastHeartbeatAt);
  const detail = `It was last heard from at ${lastHeartbeatAt}${jobs > 0 ? `, and holds ${counted(jobs, 'job')}` : ''}.`;
  const text = newsText(name, detail, startAgain(runner));
  return { type: 'runner_offline', data: { text, runner: { name, lastHeartbeatAt } } };
}

export const testNews = (targetName: string): News => ({
  type: 'test',
  data: { text: `Notifications for ${targetName} arrive here.` },
});
