import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'wouter';
import { InboxSummary } from '../inbox/inbox-summary.tsx';
import { NewJobButton } from '../jobs/new-job.tsx';
import { client } from '../plane/client.ts';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Segments } from '../ui/segments.tsx';
import { Loaded } from '../ui/states.tsx';
import { Activity } from './activity.tsx';
import { Failures } from './failures.tsx';
import { Outcomes } from './outcomes.tsx';
import { Spend, useUsage } from './spend.tsx';
import { Totals } from './totals.tsx';
import { useLongestWaiting, Waiting } from './waiting.tsx';

const PERIODS: Record<string, string> = { 1: '1h', 12: '12h', 24: '24h', 168: '7d' };

export function OverviewPage() {
  const [params, setParams] = useSearchParams();
  const hours = params.get('hours') ?? '12';
  const query = useQuery({
    queryKey: ['overview', hours],
    queryFn: () => client.sessions.overview(Number(hours)),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // Read beside the overview, and not after it.
  useLongestWaiting();
  useUsage();
  const actions = (
    <>
      <Segments label="Period" options={PERIODS} value={hours} onChange={(chosen) => setParams({ hours: chosen })} />
      <NewJobButton />
    </>
  );
  return (
    <Page title="Overview" actions={actions}>
      <InboxSummary />
      <Loaded query={query}>
        {(overview) => (
          <>
            {overview.jobs.filter(({ completedAt }) => completedAt).length === overview.limit && (
              <Notice>
                This shows the last {overview.limit} jobs that ended. Choose a shorter period to see all of it.
              </Notice>
            )}
            <Totals overview={overview} />
            <Failures overview={overview} />
            <Waiting />
            <Activity overview={overview} />
            <div className="columns">
              <Outcomes overview={overview} />
              <Spend />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
