import type { Job } from '../../protocol/job.ts';
import { Foreseen } from '../jobs/foreseen.tsx';
import { RetryTime } from '../jobs/retry-time.tsx';
import { useWhy } from '../plane/queries.ts';
import { Advice } from '../ui/advice.tsx';
import { Notice } from '../ui/notice.tsx';

/** Why a job is not moving, and what would move it on. */
export function Explanation({ job }: { job: Job }) {
  const { status, stale } = job;
  // An open question speaks for itself.
  const isWell = status === 'done' || ((status === 'running' || Boolean(job.question)) && !stale && !job.attachedBy);
  const { data: why } = useWhy(job, !isWell);
  if (isWell || !why) return null;
  const isLimited = status === 'rate_limited';
  return (
    <Notice tone={status === 'failed' ? 'bad' : isLimited || stale ? 'warn' : 'plain'}>
      {isLimited && (
        <strong>
          <RetryTime job={job} />{' '}
        </strong>
      )}
      <Advice text={why.summary} /> {status === 'scheduled' && <Foreseen job={job} />}
      {why.fix && (
        <p className="muted">
          <Advice text={why.fix} />
        </p>
      )}
    </Notice>
  );
}
