import { wholeNumber } from '../../protocol/fields.ts';
import { Overview, type Span } from '../../protocol/overview.ts';
import { DASHBOARD_ROLES } from '../../protocol/session.ts';
import { spansOf } from '../../protocol/spans.ts';
import { unpricedIn } from '../../protocol/usage.ts';
import { route } from '../http/route.ts';
import { iso, isoOrNull } from '../time.ts';
import { type JobOutline, readActivity, transitionsOf } from './overview-store.ts';

const LIMIT = 1000;
const HISTORIES = 100;

/** Most jobs run once, straight through, and their own row tells when. */
function wholeSpan({ runnerName: runner, startedAt, completedAt, status }: JobOutline): Span[] {
  if (runner === null || startedAt === null || status === 'pending' || status === 'scheduled') return [];
  const ending = completedAt === null ? { end: null, became: null } : { end: iso(completedAt), became: status };
  return [{ kind: status === 'rate_limited' ? status : 'running', runner, start: iso(startedAt), ...ending }];
}

export const overviewRoutes = [
  route(
    {
      method: 'get',
      paths: ['/api/overview'],
      summary: 'What ran where and how it ended, over the last 12 hours or `hours`',
      roles: DASHBOARD_ROLES,
      query: { hours: wholeNumber(1, 168).optional() },
      result: Overview,
    },
    async ({ db, query: { hours = 12 } }) => {
      const from = Date.now() - hours * 3_600_000;
      const { counts, rows } = await readActivity(db, from, LIMIT);
      const interrupted = rows.flatMap((job) => (job.wasInterrupted ? [job.seq] : [])).slice(0, HISTORIES);
      const histories = Map.groupBy(await transitionsOf(db, interrupted), ({ jobSeq }) => jobSeq);
      const jobs = rows.map((job) => {
        const history = histories.get(job.seq)?.map((event) => ({ ...event, at: iso(event.at) }));
        return {
          id: job.id,
          title: job.title,
          status: job.status,
          completedAt: isoOrNull(job.completedAt),
          costUsd: job.usage?.costUsd ?? null,
          unpriced: job.usage ? unpricedIn(job.usage) : 0,
          spans: history ? spansOf(history) : wholeSpan(job),
        };
      });
      return { from: iso(from), limit: LIMIT, counts, jobs };
    },
  ),
];
