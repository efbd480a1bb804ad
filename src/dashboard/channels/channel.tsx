import './channel.css';
import { Play, User, Wrench } from 'lucide-react';
import { Link } from 'wouter';
import type { JobEvent } from '../../protocol/history.ts';
import type { Job } from '../../protocol/job.ts';
import { cutEnd, shortId } from '../../protocol/text.ts';
import { BLOCK_CHARS } from '../job/transcript-blocks.ts';
import { stateOf } from '../jobs/job-state.ts';
import { useHistory } from '../plane/queries.ts';
import { Advice } from '../ui/advice.tsx';
import { Badge, StateIcon } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { dayAndTime, fullTime, inWords } from '../ui/format.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Loaded } from '../ui/states.tsx';

function Avatar({ type, status }: JobEvent) {
  if (type === 'prompt') return <User />;
  if (type === 'progress') return <Wrench />;
  return type === 'start' ? <Play data-tone="busy" className="toned" /> : <StateIcon state={status} />;
}

function Message({ event, job }: { event: JobEvent; job: Job }) {
  const { type, at, text } = event;
  return (
    <li className="message">
      <div className="message-avatar">
        <Avatar {...event} />
      </div>
      <div>
        <strong>{inWords(type)}</strong>
        <time dateTime={at} title={fullTime(at)}>
          {dayAndTime(at)}
        </time>
        <p className="lines">{type === 'prompt' ? text : <Advice text={text} />}</p>
        {type === 'completion' && job.lastMessage && <Markdown text={cutEnd(job.lastMessage, BLOCK_CHARS)} />}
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
