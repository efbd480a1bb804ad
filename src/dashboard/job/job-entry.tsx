import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { stateOf } from '../jobs/job-state.ts';
import { Badge } from '../ui/badge.tsx';

/** A job in a card's list. `children` say something about it. */
export const JobEntry = ({ job, action, children }: { job: Job; action?: ReactNode; children: ReactNode }) => (
  <li>
    <div className="entry-state">
      <Badge state={stateOf(job)} />
    </div>
    <div className="entry-text">
      <Link href={`/remote/${job.id}`} className="plain-link row-link">
        {job.title}
      </Link>
      {children}
    </div>
    {action}
  </li>
);
