// A failure waits for a person until it has been taken up or dismissed.
import type { Dismissal, InboxItem } from '../../protocol/inbox.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutEnd, tail } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { RouteContext } from '../http/route.ts';
import { withCurrentAdvice } from '../jobs/advice.ts';
import { runsOf } from '../runs/book.ts';
import { topicsOf } from '../streams/topics.ts';
import { iso } from '../time.ts';
import { countFailures, dismissFailures, failedJobs, failedRuns } from './store.ts';

const TEXT_CHARS = 2 * LIMITS.previewChars;

export async function failureItems({ db }: RouteContext, limit: number): Promise<InboxItem[]> {
  const [jobs, runs] = await db.batch([failedJobs(db, limit), failedRuns(db, limit)]);
  return [
    ...(await withCurrentAdvice(db, jobs.toReversed())).map((job) => ({
      kind: 'failure' as const,
      id: job.id,
      title: job.title,
      text: job.error ? cutEnd(job.error, TEXT_CHARS) : tail(job.lastMessage ?? '', TEXT_CHARS),
      since: iso(job.completedAt ?? job.updatedAt),
      path: `/remote/${job.id}`,
      errorKind: job.errorKind,
      resumable: job.sessionId !== null,
      denied: job.work?.denied ?? [],
    })),
    ...runs.toReversed().map((run) => ({
      kind: 'failure' as const,
      id: run.id,
      title: run.processId,
      text: cutEnd(run.error ?? '', TEXT_CHARS),
      since: iso(run.completedAt ?? run.updatedAt),
      path: `/runs/${run.id}`,
      errorKind: null,
      resumable: false,
      denied: [],
      isRun: true,
    })),
  ];
}

/** Without `ids`, all of them. */
export async function dismiss(cycle: Cycle, ids: string[] | undefined): Promise<Dismissal> {
  const { jobs, runIds } = await countFailures(cycle.db, ids);
  // A run that is in memory is written whole.
  for (const run of runIds.flatMap((id) => runsOf(cycle).known(id) ?? [])) run.dismissedSeq = run.endSeq;
  cycle.write(...dismissFailures(cycle.db, ids, cycle.now));
  topicsOf(cycle).add('inbox');
  return { dismissed: jobs + runIds.length };
}
