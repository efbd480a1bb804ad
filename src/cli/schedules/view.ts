import type { Schedule } from '../../protocol/schedule.ts';
import { nextTimes } from '../../protocol/schedule-cron.ts';
import { shellWord, shortId } from '../../protocol/text.ts';
import { verifyOptions } from '../../protocol/work.ts';
import { withOwnName } from '../invocation.ts';
import { aligned } from '../output/table.ts';
import { fromNow } from '../output/time-text.ts';

const OVERLAP_TEXT = {
  skip: 'a tick is skipped while the last job is unfinished',
  allow: 'a tick starts a job even if the last is unfinished',
  replace: 'a tick cancels the last job if it is unfinished',
};
const MISSED_TEXT = {
  once: 'one job makes up for the ticks that an outage misses',
  skip: 'ticks that an outage misses are dropped',
};

/** Such as `Fri 25 Dec 2026 22:00 GMT+1`, on the schedule's own clock. */
const clockTime = (at: number | string, { timeZone, cron }: Schedule): string =>
  new Date(at)
    .toLocaleString('en-GB', {
      ...{ weekday: 'short', day: 'numeric', month: 'short', year: 'numeric', hour: '2-digit', minute: '2-digit' },
      second: cron.split(' ').length > 5 ? '2-digit' : undefined,
      timeZone,
      timeZoneName: 'shortOffset',
    })
    .replaceAll(',', '');

function upcoming(schedule: Schedule): string {
  const { name, cron, timeZone, nextRunAt } = schedule;
  if (nextRunAt === null) return withOwnName(`Paused. Resume it with: bifrost schedule resume ${shellWord(name)}`);
  const later = nextTimes(cron, timeZone, Date.parse(nextRunAt), 2).map((at) => clockTime(at, schedule));
  return [`${clockTime(nextRunAt, schedule)} (${fromNow(nextRunAt)})`, ...later].join('\n');
}

export const lastJobText = ({ lastJob }: Schedule): string | null =>
  lastJob && `${shortId(lastJob.id)} ${lastJob.status}`;

export function taskText({ job: { title, payload } }: Schedule): string {
  return title ?? [payload.command, payload.topic, payload.mode, payload.prompt].filter(Boolean).join(' ');
}

export function scheduleText(schedule: Schedule): string {
  const { name, cron, timeZone, job, overlap, missed, error, history } = schedule;
  return aligned([
    ['Schedule', name],
    ['Cron', `${cron} (${timeZone})`],
    ['Next', upcoming(schedule)],
    ['Error', error],
    ['Job', `${job.type}: ${taskText(schedule)}`],
    ['Project', job.payload.project],
    ['Repository', job.payload.repo],
    ['Folder', job.payload.cwd],
    ['Worktree', job.payload.worktree ? 'yes' : null],
    ['Verify', verifyOptions(job.payload.verify)?.command],
    ['Overlap', `${overlap}: ${OVERLAP_TEXT[overlap]}`],
    ['Missed', `${missed}: ${MISSED_TEXT[missed]}`],
    ['Last job', lastJobText(schedule)],
    ['History', history.map(({ at, text }) => `${clockTime(at, schedule)}  ${text}`).join('\n')],
  ]);
}
