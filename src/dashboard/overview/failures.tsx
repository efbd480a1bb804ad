import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import { QuickAction } from '../jobs/job-actions.tsx';
import { client } from '../plane/client.ts';
import { StateIcon } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Ago } from '../ui/time.tsx';

const SHOWN = 5;

/** What needs a look in the morning. */
export function Failures({ since }: { since: string }) {
  const { data } = useQuery({
    queryKey: ['overview', 'failures'],
    queryFn: () => client.jobs.page({ status: ['failed'], limit: SHOWN }),
  });
  const jobs = data?.jobs.filter(({ completedAt }) => completedAt && completedAt >= since) ?? [];
  if (jobs.length === 0) return null;
  return (
    <Card title="Latest failures" aside={<Link href="/remote?status=failed">All failed jobs</Link>} flush>
      <ul className="entries">
        {jobs.map((job) => (
          <li key={job.id}>
            <StateIcon state="failed" />
            <div className="entry-text">
              <Link href={`/remote/${job.id}`} className="plain-link">
                {job.title}
              </Link>
              <p className="muted one-line">
                <Ago at={job.completedAt ?? job.updatedAt} />: {job.error}
              </p>
            </div>
            <QuickAction job={job} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
