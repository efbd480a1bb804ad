import './channels-page.css';
import { Hash } from 'lucide-react';
import { Link, Redirect } from 'wouter';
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

export default function ChannelsPage({ id }: { id?: string }) {
  const list = useJobs(EVERY_JOB);
  const shownId = id ?? list.data?.[0]?.id;
  return (
    <Page title="Channels">
      <Loaded query={list}>
        {(jobs) =>
          shownId ? (
            <div className="channels" data-chosen={id !== undefined}>
              <nav className="card" aria-label="Channels">
                {jobs.map((job) => (
                  <Link
                    key={job.id}
                    href={`/channels/${job.id}`}
                    aria-current={job.id === shownId ? 'page' : undefined}
                  >
                    <StateIcon state={stateOf(job)} />
                    <code>#job-{shortId(job.id)}</code>
                    <span className="unseen">{inWords(stateOf(job))}</span>
                    <span className="one-line muted">{job.title}</span>
                  </Link>
                ))}
                {list.loadMore && (
                  <Button look="quiet" onClick={() => list.loadMore?.()}>
                    Older channels
                  </Button>
                )}
              </nav>
              <div className="stack">
                <OpenChannel key={shownId} id={shownId} />
              </div>
            </div>
          ) : (
            <div className="card">
              <Empty icon={Hash} title="No channels yet">
                Each job gets a channel, with its prompt, its start, its progress and its end.
                <NewJobButton />
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
