import type { Job } from '../../protocol/job.ts';
import { Countdown } from '../ui/time.tsx';

/** When a rate-limited job goes on. */
export const RetryTime = ({ job: { retryAt, autoRetry } }: { job: Job }) =>
  retryAt && autoRetry ? (
    <>
      Retries <Countdown to={retryAt} />.
    </>
  ) : (
    'It waits for you to retry it.'
  );
