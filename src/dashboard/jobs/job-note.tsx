import { useEffect, useState } from 'react';
import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { useWhy } from '../plane/queries.ts';
import { headingOf } from '../talk/question.tsx';
import { Advice } from '../ui/advice.tsx';
import { Countdown } from '../ui/time.tsx';
import { Foreseen } from './foreseen.tsx';
import { RetryTime } from './retry-time.tsx';

/** A row that scrolls past, or a job that starts at once, is not worth a request. */
const SETTLE_MS = 400;

function Obstacle({ job }: { job: Job }) {
  const [hasSettled, setHasSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setHasSettled, SETTLE_MS, true);
    return () => clearTimeout(timer);
  }, []);
  const { data: why } = useWhy(job, hasSettled);
  return (
    <p className="job-note muted">{why ? <Advice text={`${why.summary} ${why.fix ?? ''}`.trim()} /> : 'Waiting.'}</p>
  );
}

/** What a row has to add to its job's status. */
export function JobNote({ job }: { job: Job }) {
  const { status, error, diffstat, warnings, successorId } = job;
  const startsAt = job.retryAt ?? job.scheduledAt;
  if (job.question) {
    return (
      <p className="job-note muted">
        {headingOf(job.question)}. <Link href={`/inbox?item=${job.id}`}>Answer it</Link>
      </p>
    );
  }
  if (job.attachedBy) return <p className="job-note muted">{job.attachedBy} has taken it over in a terminal.</p>;
  if (status === 'rate_limited') {
    return (
      <p className="job-note muted">
        <span className="toned" data-tone="warn">
          <RetryTime job={job} />
        </span>{' '}
        <Advice text={error ?? ''} />
      </p>
    );
  }
  if (status === 'scheduled' && startsAt && job.after.length === 0) {
    return (
      <p className="job-note muted">
        Starts <Countdown to={startsAt} />. <Foreseen job={job} />
      </p>
    );
  }
  if (status === 'pending' || status === 'scheduled' || job.stale) return <Obstacle job={job} />;
  const changed = diffstat && `${counted(diffstat.files, 'file')} changed on ${job.branch}`;
  const remark = successorId ? `Taken up by ${shortId(successorId)}.` : (error ?? warnings[0] ?? changed);
  return (
    remark && (
      <p className="job-note muted one-line">
        <Advice text={remark} />
      </p>
    )
  );
}
