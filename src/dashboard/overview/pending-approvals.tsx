import { useQuery } from '@tanstack/react-query';
import { client } from '../plane/client.ts';
import { Approvals } from '../runs/approvals.tsx';

const SHOWN_RUNS = 5;

async function waitingRuns() {
  const { runs } = await client.runs.page({ state: ['waiting'], limit: SHOWN_RUNS });
  return Promise.all(runs.map(({ runId }) => client.runs.get(runId)));
}

/** The questions of the newest runs that wait. The Runs page has them all, and tells if they cannot be read. */
export function PendingApprovals() {
  const { data: runs } = useQuery({ queryKey: ['runs', 'waiting'], queryFn: waitingRuns });
  return runs?.map((run) => <Approvals key={run.runId} run={run} />);
}
