import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import type { JobStatus } from '../../protocol/job-status.ts';
import { JobEntry } from '../job/job-entry.tsx';
import { JobNote } from '../jobs/job-note.tsx';
import { client } from '../plane/client.ts';
import { Card } from '../ui/card.tsx';

const SHOWN = 5;
const status: JobStatus[] = ['pending', 'scheduled', 'rate_limited'];

export const useLongestWaiting = () =>
  useQuery({
    queryKey: ['overview', 'waiting'],
    queryFn: () => client.jobs.page({ status, order: 'asc', limit: SHOWN }),
  });

/** The jobs that have waited longest, each with its reason. */
export function Waiting() {
  const { data } = useLongestWaiting();
  if (!data?.jobs.length) return null;
  return (
    <Card title="Waiting longest" aside={<Link href={`/remote?status=${status}`}>All that wait</Link>} flush>
      <ul className="entries">
        {data.jobs.map((job) => (
          <JobEntry key={job.id} job={job}>
            <JobNote job={job} />
          </JobEntry>
        ))}
      </ul>
    </Card>
  );
}
