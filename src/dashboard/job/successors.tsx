import { useMemo } from 'react';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { useJobs } from '../plane/use-jobs.ts';
import { Card } from '../ui/card.tsx';
import { Ago } from '../ui/time.tsx';
import { JobEntry } from './job-entry.tsx';

export function Successors({ job: { id } }: { job: Job }) {
  const jobs = useJobs(useMemo(() => ({ parent: id }), [id])).data ?? [];
  if (jobs.length === 0) return null;
  return (
    <Card title="Follow-ups and retries" flush>
      <ul className="entries">
        {jobs.map((job) => (
          <JobEntry key={job.id} job={job}>
            <p className="muted">
              {job.isFollowUp ? 'Follow-up' : 'Retry'} <code>{shortId(job.id)}</code>, <Ago at={job.createdAt} />
            </p>
          </JobEntry>
        ))}
      </ul>
    </Card>
  );
}
