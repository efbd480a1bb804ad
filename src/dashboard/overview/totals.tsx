import './totals.css';
import { Link } from 'wouter';
import { isFinal, type JobStatus } from '../../protocol/job-status.ts';
import type { Overview } from '../../protocol/overview.ts';
import { dollars } from '../../protocol/text.ts';
import { StateIcon } from '../ui/badge.tsx';

export function Totals({ overview: { counts, jobs, limit, from } }: { overview: Overview }) {
  const ended = (status: JobStatus) => jobs.filter((job) => job.status === status).length;
  const totals: [name: string, statuses: [JobStatus, ...JobStatus[]], count: number][] = [
    ['Running', ['running'], counts.running],
    ['Waiting', ['pending', 'scheduled'], counts.pending + counts.scheduled],
    ['Rate limited', ['rate_limited'], counts.rate_limited],
    ['Done', ['done'], ended('done')],
    ['Failed', ['failed'], ended('failed')],
  ];
  const costUsd = jobs.reduce((sum, job) => sum + (job.costUsd ?? 0), 0);
  const isPartial = jobs.some(({ unpriced }) => unpriced);
  return (
    <div className="totals card">
      {totals.map(([name, statuses, count]) => (
        <Link key={name} href={`/remote?status=${statuses.join(',')}${isFinal(statuses[0]) ? `&since=${from}` : ''}`}>
          <span>
            <StateIcon state={statuses[0]} />
            {name}
          </span>
          <strong>{count >= limit ? `${limit}+` : count}</strong>
        </Link>
      ))}
      <div>
        <span>{isPartial && costUsd > 0 ? 'Cost, at least' : 'Cost'}</span>
        <strong>{isPartial && costUsd === 0 ? 'Unknown' : dollars(costUsd)}</strong>
      </div>
    </div>
  );
}
