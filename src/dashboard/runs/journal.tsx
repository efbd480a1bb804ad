import './journal.css';
import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import { eventSummary, type RunEvent } from '../../protocol/runs/journal.ts';
import { client } from '../plane/client.ts';
import { Advice } from '../ui/advice.tsx';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { Excerpt } from '../ui/excerpt.tsx';
import { calendarDay, exactTime, fullTime } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { stepPath } from './run-state.ts';

const PAGE_SIZE = 50;

function Account({ runId, event }: { runId: string; event: RunEvent }) {
  const { type, data } = event;
  return (
    <div className="lines">
      <Advice text={eventSummary(event)} />{' '}
      {(type === 'EFFECT_REQUESTED' || type === 'EFFECT_RESOLVED') && (
        <>
          <Link href={stepPath(runId, data.effectId)} replace>
            Step
          </Link>{' '}
          {data.jobId && <Link href={`/remote/${data.jobId}`}>Job</Link>}
        </>
      )}
      {type === 'PROCESS_LOG' && data.data !== undefined && <Excerpt value={data.data} />}
    </div>
  );
}

export const useJournal = (runId: string) =>
  useInfiniteQuery({
    queryKey: ['runs', 'journal', runId],
    queryFn: ({ pageParam: cursor }) => client.runs.eventPage(runId, { order: 'desc', limit: PAGE_SIZE, cursor }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextCursor, events }) => (nextCursor ? events.at(-1)?.seq : undefined),
    select: ({ pages }) => pages.flatMap(({ events }) => events),
  });

export function Journal({ runId }: { runId: string }) {
  const query = useJournal(runId);
  return (
    <Card title="Journal" aside={<span className="muted">Newest first</span>}>
      <Loaded query={query}>
        {(events) => (
          <ol className="journal">
            {events.map((event) => (
              <li key={event.seq}>
                <span className="muted">{event.seq}</span>
                <time className="muted" dateTime={event.at} title={fullTime(event.at)}>
                  {calendarDay(event.at)}, {exactTime(event.at)}
                </time>
                <code>{event.type}</code>
                <Account runId={runId} event={event} />
              </li>
            ))}
          </ol>
        )}
      </Loaded>
      {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>Earlier events</Button>}
    </Card>
  );
}
