import { useInfiniteQuery } from '@tanstack/react-query';
import { Workflow } from 'lucide-react';
import { Link, useSearchParams } from 'wouter';
import { hasOwnCreator } from '../../protocol/people.ts';
import type { ListedRun, RunState } from '../../protocol/runs/api.ts';
import { shortId } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copyable.tsx';
import { Page } from '../ui/page.tsx';
import { Segments } from '../ui/segments.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Ago, Elapsed } from '../ui/time.tsx';
import { PendingApprovals } from './pending-approvals.tsx';
import { progressOf, stateOfRun } from './run-state.ts';

const STATES: Record<string, string> = {
  '': 'All',
  'running,waiting': 'Live',
  completed: 'Completed',
  failed: 'Failed',
  cancelled: 'Cancelled',
};

const RunRow = ({ run }: { run: ListedRun }) => (
  <li>
    <div className="entry-state">
      <Badge state={stateOfRun(run)} />
    </div>
    <div className="entry-text">
      <Link href={`/runs/${run.runId}`} className="plain-link">
        {run.processId}
      </Link>{' '}
      <code className="muted">{shortId(run.runId)}</code>
      <p className="muted one-line">
        {run.error ?? (run.why && !run.completedAt ? <Advice text={run.why.summary} /> : run.entry)}
      </p>
    </div>
    <span className="muted">
      {hasOwnCreator(run) && `by ${run.createdBy} · `}
      {run.stepCounts && `${progressOf(run.stepCounts)} · `}
      <Elapsed from={run.createdAt} to={run.completedAt} /> · <Ago at={run.createdAt} />
    </span>
  </li>
);

export default function RunsPage() {
  const [params, setParams] = useSearchParams();
  const state = params.get('state') ?? '';
  const query = useInfiniteQuery({
    queryKey: ['run', 'list', state],
    queryFn: ({ pageParam: cursor }) =>
      client.runs.page({ cursor, state: state ? (state.split(',') as RunState[]) : undefined }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap(({ runs }) => runs),
  });
  const filter = (
    <Segments
      label="State"
      options={STATES}
      value={state}
      onChange={(chosen) => setParams(chosen ? { state: chosen } : {})}
    />
  );
  return (
    <Page title="Runs" actions={filter}>
      <PendingApprovals />
      <Loaded query={query}>
        {(runs) => (
          <div className="card">
            <ul className="entries">
              {runs.map((run) => (
                <RunRow key={run.runId} run={run} />
              ))}
            </ul>
            {runs.length === 0 && (
              <Empty icon={Workflow} title={state ? 'No run is in that state' : 'No runs yet'}>
                A run is a script whose steps are jobs, approvals and timers. Start one with:
                <Copyable text="bifrost run:create --process-id NAME --entry FILE" />
              </Empty>
            )}
          </div>
        )}
      </Loaded>
      {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>Older runs</Button>}
    </Page>
  );
}
