import './channels-page.css';
import { Hash } from 'lucide-react';
import { useState } from 'react';
import { Link, Redirect } from 'wouter';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { stateOf } from '../jobs/job-state.ts';
import { NewJobButton } from '../jobs/new-job.tsx';
import { useJob } from '../plane/queries.ts';
import { useJobs } from '../plane/use-jobs.ts';
import { StateIcon } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { inWords } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Channel } from './channel.tsx';

const EVERY_JOB = {};

const OpenChannel = ({ id }: { id: string }) => (
  <Loaded query={useJob(id)}>
    {(job) => (job.id === id ? <Channel job={job} /> : <Redirect to={`/channels/${job.id}`} replace />)}
  </Loaded>
);

function Channels({ id, jobs, loadMore }: { id?: string; jobs: Job[]; loadMore?: () => unknown }) {
  const [newestAtFirst, setNewestAtFirst] = useState(jobs[0]?.id);
  if (!newestAtFirst && jobs[0]) setNewestAtFirst(jobs[0].id);
  const shownId = id ?? newestAtFirst;
  return (
    <div className="channels" data-chosen={id !== undefined}>
      <nav className="card" aria-label="Channels">
        {jobs.map((job) => (
          <Link key={job.id} href={`/channels/${job.id}`} aria-current={job.id === shownId ? 'page' : undefined}>
            <StateIcon state={stateOf(job)} />
            <code>#job-{shortId(job.id)}</code>
            <span className="unseen">{inWords(stateOf(job))}</span>
            <span className="one-line muted">{job.title}</span>
          </Link>
        ))}
        {loadMore && (
          <Button look="quiet" onClick={() => loadMore()}>
            Older channels
          </Button>
        )}
      </nav>
      <div className="stack">{shownId && <OpenChannel key={shownId} id={shownId} />}</div>
    </div>
  );
}

const NoChannels = () => (
  <div className="card">
    <Empty icon={Hash} title="No channels yet">
      Each job gets a channel, with its prompt, its start, its progress and its end.
      <NewJobButton />
    </Empty>
  </div>
);

export default function ChannelsPage({ id }: { id?: string }) {
  const list = useJobs(EVERY_JOB);
  // A chosen channel does not wait for the list.
  const data = list.data ?? (id ? [] : undefined);
  return (
    <Page title="Channels">
      <Loaded query={{ ...list, data }}>
        {(jobs) => (id || jobs.length > 0 ? <Channels id={id} jobs={jobs} loadMore={list.loadMore} /> : <NoChannels />)}
      </Loaded>
    </Page>
  );
}
