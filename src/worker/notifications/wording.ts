// What each event says.
import type { Job } from '../../protocol/job.ts';
import type { Notice } from '../../protocol/notice.ts';
import type { Notification } from '../../protocol/notification.ts';
import { counted, cutEnd, cutMiddle, shellWord, shortId } from '../../protocol/text.ts';
import { startAgain } from '../dispatch/why.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { ScheduleRow } from '../schedules/schema.ts';
import { iso } from '../time.ts';

export type News = Omit<Notification, 'timestamp'>;

/** At three bytes each, this many fit ntfy's 4,096 bytes. They fit Discord's 2,000 characters too. */
const TEXT_CHARS = 1350;
const TITLE_CHARS = 200;
const DETAIL_CHARS = 700;

const textOf = (title: string, detail: string | null, ...advice: (string | null)[]): string =>
  cutEnd(
    [cutEnd(title, TITLE_CHARS), detail && cutMiddle(detail.trim(), DETAIL_CHARS), ...advice]
      .filter(Boolean)
      .join('\n'),
    TEXT_CHARS,
  );

function jobText(job: Job): string {
  const id = shortId(job.id);
  if (job.status === 'done') {
    const branch = job.branch && `Branch: ${job.branch}`;
    return textOf(job.title, job.lastMessage ?? job.output, branch, `See: bifrost show ${id}`);
  }
  if (job.status === 'failed') return textOf(job.title, job.error, `See: bifrost why ${id}`);
  const next = job.autoRetry ? `It goes on by itself at ${job.retryAt}.` : `Carry on with: bifrost resume ${id}`;
  return textOf(job.title, job.error, next);
}

export function jobNews(type: 'done' | 'failed' | 'rate_limited', job: Job): News {
  const { id, title, status, errorKind, retryAt, runnerName, branch, scheduleId } = job;
  return {
    type,
    data: { text: jobText(job), job: { id, title, status, errorKind, retryAt, runnerName, branch, scheduleId } },
  };
}

export function offlineNews(runner: RunnerRow, jobs: number): News {
  const { name } = runner;
  const lastHeartbeatAt = iso(runner.lastHeartbeatAt);
  const detail = `It was last heard from at ${lastHeartbeatAt}${jobs > 0 ? `, and holds ${counted(jobs, 'job')}` : ''}.`;
  const text = textOf(name, detail, startAgain(runner));
  return { type: 'runner_offline', data: { text, runner: { name, lastHeartbeatAt } } };
}

/** Whoever wants to hear of a job that failed wants to hear of one that could not even be created. */
export function brokenScheduleNews({ id, name, error }: ScheduleRow): News {
  const title = `The schedule "${name}" could not create its job, and is paused.`;
  const text = textOf(title, error, `See: bifrost schedule show ${shellWord(name)}`);
  return { type: 'failed', data: { text, schedule: { id, name } } };
}

export function runNews({ event, runId, title, text, effectId }: Notice): News {
  const advice =
    event === 'approval_needed' && effectId
      ? `Approve with: bifrost task:post ${runId} ${shellWord(effectId)} --status ok`
      : `See: bifrost run:status ${runId}`;
  return { type: event, data: { text: textOf(title, text, advice), run: { id: runId, effectId } } };
}

export const testNews = (targetName: string): News => ({
  type: 'test',
  data: { text: `Notifications for ${targetName} arrive here.` },
});
