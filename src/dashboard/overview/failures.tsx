import { Link } from 'wouter';
import type { Overview } from '../../protocol/overview.ts';
import { shortId } from '../../protocol/text.ts';
import { JobEntry } from '../job/job-entry.tsx';
import { QuickAction } from '../jobs/job-actions.tsx';
import { useJob } from '../plane/queries.ts';
import { Card } from '../ui/card.tsx';
import { Ago } from '../ui/time.tsx';

const SHOWN = 5;

function Failure({ id }: { id: string }) {
  const job = useJob(id).data;
  if (!job) return null;
  const { successorId: next, completedAt, updatedAt, error } = job;
  const action = next ? <Link href={`/remote/${next}`}>Taken up by {shortId(next)}</Link> : <QuickAction job={job} />;
  return (
    <JobEntry job={job} action={action}>
      <p className="muted one-line">
        <Ago at={completedAt ?? updatedAt} />: {error}
      </p>
    </JobEntry>
  );
}

export function Failures({ overview: { jobs, from } }: { overview: Overview }) {
  const failed = jobs.filter(({ status }) => status === 'failed');
  if (failed.length === 0) return null;
  const all = <Link href={`/remote?status=failed&since=${from}`}>All of this period</Link>;
  return (
    <Card title="Latest failures" aside={all} flush>
      <ul className="entries">
        {failed.slice(0, SHOWN).map(({ id }) => (
          <Failure key={id} id={id} />
        ))}
      </ul>
    </Card>
  );
}
