import './journal.css';
import { useInfiniteQuery } from '@tanstack/react-query';
import { eventSummary } from '../../protocol/run-journal.ts';
import { client } from '../plane/client.ts';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { exactTime, fullTime } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';

const PAGE_SIZE = 50;

export function Journal({ runId }: { runId: string }) {
  const query = useInfiniteQuery({
    queryKey: ['runs', 'journal', runId],
    queryFn: ({ pageParam: cursor }) => client.runs.eventPage(runId, { order: 'desc', limit: PAGE_SIZE, cursor }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ nextCursor, events }) => (nextCursor ? events.at(-1)?.seq : undefined),
    select: ({ pages }) => pages.flatMap(({ events }) => events),
  });
  return (
    <Card title="Journal" aside={<span className="muted">Newest first</span>}>
      <Loaded query={query}>
        {(events) => (
          <ol className="journal">
            {events.map((event) => (
              <li key={event.seq}>
                <span className="muted">{event.seq}</span>
                <time className="muted" dateTime={event.at} title={fullTime(event.at)}>
                  {exactTime(event.at)}
                </time>
                <code>{event.type}</code>
                <span>{eventSummary(event)}</span>
              </li>
            ))}
          </ol>
        )}
      </Loaded>
      {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>Earlier events</Button>}
    </Card>
  );
}
