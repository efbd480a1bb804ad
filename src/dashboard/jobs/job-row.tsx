import './job-row.css';
import { memo } from 'react';
import { Link } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { hasOwnCreator } from '../../protocol/people.ts';
import { costText } from '../../protocol/usage.ts';
import { Badge } from '../ui/badge.tsx';
import { Ago, Elapsed } from '../ui/time.tsx';
import { QuickAction } from './job-actions.tsx';
import { JobNote } from './job-note.tsx';
import { agentOf, stateOf } from './job-state.ts';

interface Props {
  job: Job;
  isSelected: boolean;
  onSelect: (id: string, isSelected: boolean) => void;
}

export const JobRow = memo(({ job, isSelected, onSelect }: Props) => (
  <div className="job-row">
    <label className="job-check">
      <input
        type="checkbox"
        aria-label={`Select ${job.title}`}
        checked={isSelected}
        onChange={({ target }) => onSelect(job.id, target.checked)}
      />
    </label>
    <div className="job-status">
      <Badge state={stateOf(job)} />
    </div>
    <div className="job-title">
      <Link href={`/remote/${job.id}`} className="plain-link row-link one-line" title={job.title}>
        {job.title}
      </Link>
      {hasOwnCreator(job) && <span className="job-by one-line muted">by {job.createdBy}</span>}
    </div>
    <JobNote job={job} />
    <span className="job-agent one-line">{agentOf(job)}</span>
    <span className="job-runner one-line">{job.runnerName}</span>
    <span className="job-took">{job.startedAt && <Elapsed from={job.startedAt} to={job.completedAt} />}</span>
    <span className="job-cost">
      {job.usage && costText(job.usage).replace('at least ', '≥').replace('unknown', '')}
    </span>
    <span className="job-age">
      <Ago at={job.createdAt} />
    </span>
    <div className="job-action">
      <QuickAction job={job} />
    </div>
  </div>
));
