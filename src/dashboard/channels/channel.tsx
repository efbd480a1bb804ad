import './channel.css';
import { ArrowLeft, Play, User, Wrench } from 'lucide-react';
import { Link } from 'wouter';
import type { JobEvent } from '../../protocol/history.ts';
import type { Job } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { LastMessage } from '../job/last-message.tsx';
import { JobActions } from '../jobs/job-actions.tsx';
import { stateOf } from '../jobs/job-state.ts';
import { useHistory } from '../plane/queries.ts';
import { Advice } from '../ui/advice.tsx';
import { Badge, StateIcon } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { dayAndTime, fullTime, inWords } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';

const OTHERS_WORDS = ['prompt', 'message', 'question', 'answer'];

function Avatar({ type, status }: JobEvent) {
  if (type === 'prompt' || type === 'message' || type === 'answer') return <User />;
  if (type === 'progress') return <Wrench />;
  return type === 'start' ? <Play data-tone="busy" className="toned" /> : <StateIcon state={status} />;
}

function Message({ event, job }: { event: JobEvent; job: Job }) {
  const { type, at, text, by } = event;
  return (
    <li className="message">
      <div className="message-avatar">
        <Avatar {...event} />
      </div>
      <div>
        <strong>{inWords(type)}</strong>
        {by && <span className="message-by">by {by}</span>}
        <time dateTime={at} title={fullTime(at)}>
          {dayAndTime(at)}
        </time>
        <p className="lines">{OTHERS_WORDS.includes(type) ? text : <Advice text={text} />}</p>
        {type === 'completion' && <LastMessage job={job} />}
      </div>
    </li>
  );
}

export function Channel({ job }: { job: Job }) {
  const aside = (
    <>
      <Badge state={stateOf(job)} />
      <Link href={`/remote/${job.id}`}>Open the job</Link>
    </>
  );
  return (
    <Card title={`#job-${shortId(job.id)}`} aside={aside}>
      <div className="cluster channel-heading">
        <Link href="/channels" className="button" aria-label="All channels">
          <ArrowLeft />
        </Link>
        <strong>{job.title}</strong>
        <JobActions jobs={[job]} />
      </div>
      <Loaded query={useHistory(job)}>
        {(events) => (
          <ol className="stack">
            {events.map((event) => (
              <Message key={event.seq} event={event} job={job} />
            ))}
          </ol>
        )}
      </Loaded>
    </Card>
  );
}
