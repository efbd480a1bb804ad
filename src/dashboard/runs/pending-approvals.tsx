import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Run } from '../../protocol/runs/api.ts';
import { client } from '../plane/client.ts';
import { Approvals } from './approvals.tsx';

/** A run is read again only when its own journal has grown. */
function QuestionsOf({ runId, eventCount }: Run) {
  const { data: run } = useQuery({
    queryKey: ['questions', runId, eventCount],
    queryFn: () => client.runs.get(runId),
    placeholderData: keepPreviousData,
  });
  return run && <Approvals run={run} />;
}

/** The questions of the newest page of runs that wait. A run's own page always has its questions. */
export function PendingApprovals() {
  const { data } = useQuery({ queryKey: ['runs', 'waiting'], queryFn: () => client.runs.page({ state: ['waiting'] }) });
  return data?.runs.map((run) => <QuestionsOf key={run.runId} {...run} />);
}
