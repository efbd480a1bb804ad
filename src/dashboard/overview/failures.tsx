import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import type { Overview } from '../../protocol/overview.ts';
import { shortId } from '../../protocol/text.ts';
import { JobEntry } from '../job/job-entry.tsx';
import { QuickAction } from '../jobs/job-actions.tsx';
import { useJob } from '../plane/queries.ts';
import { canBeAllowed } from '../talk/denied.tsx';
import { Advice } from '../ui/advice.tsx';
import { Card } from '../ui/card.tsx';
import { Ago } from '../ui/time.tsx';

const SHOWN = 5;

function NextStep({ job }: { job: Job }) {
  const { successorId, runId } = job;
  if (runId) return <Link href={`/runs/${runId}`}>Open its run</Link>;
  if (successorId) return <Link href={`/remote/${successorId}`}>Taken up by {shortId(successorId)}</Link>;
  if (canBeAllowed(job)) return <Link href={`/remote/${job.id}`}>Allow it</Link>;
  return <QuickAction job={job} />;
}

function Failure({ id }: { id: string }) {
  const job = useJob(id).data;
  if (!job) return null;
  const { completedAt, updatedAt, error } = job;
  return (
    <JobEntry job={job} action={<NextStep job={job} />}>
      <p className="muted few-lines">
        <Ago at={completedAt ?? updatedAt} />: <Advice text={error ?? ''} />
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
