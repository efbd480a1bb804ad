import { Instant, wholeNumber } from '../../protocol/fields.ts';
import { JOB_STATUSES } from '../../protocol/job-status.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { REPORT_DEFAULT_HOURS, REPORT_MAX_JOBS, Report } from '../../protocol/report.ts';
import { cutEnd } from '../../protocol/text.ts';
import { listChanges } from '../changes/records.ts';
import { readSituation } from '../dispatch/situation.ts';
import { why } from '../dispatch/why.ts';
import { inReader } from '../http/reader.ts';
import { route } from '../http/route.ts';
import { withCurrentAdvice } from '../jobs/advice.ts';
import { jobRecord, preview } from '../jobs/record.ts';
import type { JobRow } from '../jobs/schema.ts';
import { iso } from '../time.ts';
import { coveredSince, OPEN_STATUSES, type ReportRows, readReport } from './report-store.ts';

const HOUR_MS = 3_600_000;

function countsOf(byStatus: ReportRows['byStatus']): Report['counts'] {
  const rowOf = (status: string) => byStatus.find((row) => row.status === status);
  const { branches = 0, verified = 0 } = rowOf('done') ?? {};
  const statuses = Object.fromEntries(JOB_STATUSES.map((status) => [status, rowOf(status)?.jobs ?? 0]));
  return { ...statuses, branches, verified } as Report['counts'];
}

/** Jobs that wait side by side lose the same time, so it is counted once. */
function timeLost(waits: ReportRows['waits'], since: number, now: number): Report['limits'] {
  const inPeriod = waits.filter(({ to }) => (to ?? now) >= since);
  let [lostMs, countedTo] = [0, since];
  for (const { from, to } of inPeriod) {
    const end = Math.max(to ?? now, countedTo);
    lostMs += Math.max(0, end - Math.max(from, countedTo));
    countedTo = end;
  }
  return { seconds: lostMs / 1000, waits: inPeriod.length, jobs: new Set(inPeriod.map(({ jobSeq }) => jobSeq)).size };
}

const makeReport = inReader('report', async (context, query: { since?: string; limit?: number }): Promise<Report> => {
  const { db } = context;
  const asked = query.since ? Date.parse(query.since) : Date.now() - REPORT_DEFAULT_HOURS * HOUR_MS;
  const since = await coveredSince(db, asked);
  const rows = await readReport(db, since, query.limit ?? LIMITS.pageDefault);
  const situation = await readSituation(context);
  const isOffline = (runner: string) => !situation.runners.find(({ name }) => name === runner)?.online;
  const listed = (job: JobRow) => preview(jobRecord(job, isOffline));
  const explained = (job: JobRow) => ({
    ...listed(job),
    why: why({ ...job, error: job.error && cutEnd(job.error, LIMITS.previewChars) }, situation),
  });
  const counts = countsOf(rows.byStatus);
  return {
    since: iso(since),
    until: iso(situation.now),
    truncated: since > asked || OPEN_STATUSES.some((status) => counts[status] >= REPORT_MAX_JOBS),
    counts,
    changes: (await listChanges(db, {})).changes,
    branches: rows.branches.toReversed().map(listed),
    finished: rows.finished.toReversed().map(listed),
    questions: rows.questions.toReversed().map(listed),
    failed: (await withCurrentAdvice(db, rows.failed)).toReversed().map(explained),
    cancelled: rows.cancelled.toReversed().map(listed),
    open: rows.open.map(explained),
    limits: timeLost(rows.waits, since, situation.now),
    spend: rows.spend,
    costliest: rows.costliest,
  };
});

export const reportRoutes = [
  route(
    {
      method: 'get',
      paths: ['/api/report'],
      summary: `What has ended in the last ${REPORT_DEFAULT_HOURS} hours or \`since\` a time, and what is still open`,
      roles: ['admin', 'client'],
      query: { since: Instant.optional(), limit: wholeNumber(1, LIMITS.pageMax).optional() },
      result: Report,
    },
    (context) => makeReport(context, context.query),
  ),
];
