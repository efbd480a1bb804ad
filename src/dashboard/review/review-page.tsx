import './review.css';
import { useInfiniteQuery } from '@tanstack/react-query';
import { GitMerge, GitPullRequestArrow } from 'lucide-react';
import { Link, useSearchParams } from 'wouter';
import { CHANGE_LIMITS, type Change } from '../../protocol/change.ts';
import { NewJobButton } from '../jobs/new-job.tsx';
import { client } from '../plane/client.ts';
import { useOpenChanges } from '../plane/queries.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Segments } from '../ui/segments.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { ChangeMarks } from './change-marks.tsx';
import { isIdle, stateOfChange } from './change-state.ts';
import { askToLand } from './land-dialog.tsx';
import { useShortcuts } from './use-shortcuts.ts';

const STATES = { open: 'Open', landed: 'Landed', discarded: 'Discarded' };

function ChangeRow({ change, shortcut }: { change: Change; shortcut?: string }) {
  const { id, title, state, seenJobId, headJobId, target, runnerName, error, note, updatedAt } = change;
  const remark = error ?? note;
  return (
    <li>
      <div className="entry-state">
        <Badge state={stateOfChange(change)} />
      </div>
      <div className="entry-text">
        <Link href={`/review/${id}`} className="plain-link row-link" aria-keyshortcuts={shortcut}>
          {title}
        </Link>{' '}
        {state !== 'discarded' && seenJobId !== headJobId && (seenJobId || state === 'open') && (
          <span className="news-mark">{seenJobId ? 'Changed since you looked' : 'Unread'}</span>
        )}
        <ChangeMarks change={change} />
        {remark && (
          <p className="muted few-lines">
            <Advice text={remark} />
          </p>
        )}
      </div>
      <span className="muted">
        {target && <code>{target}</code>} on {runnerName} · <Ago at={updatedAt} />
      </span>
    </li>
  );
}

function ChangeList({ changes, none }: { changes: Change[]; none: string }) {
  const first = changes.find(isIdle);
  return (
    <div className="card">
      <ol className="entries">
        {changes.map((change) => (
          <ChangeRow key={change.id} change={change} shortcut={change === first ? 'N' : undefined} />
        ))}
      </ol>
      {changes.length === 0 && (
        <Empty icon={GitPullRequestArrow} title={none}>
          A job that works on a branch of its own leaves a change to review.
          <NewJobButton />
        </Empty>
      )}
    </div>
  );
}

function ClosedChanges({ state }: { state: 'landed' | 'discarded' }) {
  const query = useInfiniteQuery({
    queryKey: ['changes', state],
    queryFn: ({ pageParam: cursor }) => client.changes.page({ cursor, state: [state] }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap(({ changes }) => changes),
  });
  return (
    <>
      <Loaded query={query}>
        {(changes) => <ChangeList changes={changes} none={`No change has been ${state}`} />}
      </Loaded>
      {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>Older changes</Button>}
    </>
  );
}

/** Those that are finished, and that wait for no other which is left out. */
function readyToLand(inOrder: Change[]): Change[] {
  const leftOut = new Set<string>();
  for (const change of inOrder) {
    const isReady = isIdle(change) && change.finished && !change.stackedOn.some((id) => leftOut.has(id));
    if (change.state === 'open' && !isReady) leftOut.add(change.id);
  }
  return inOrder.filter(({ id, state }) => state === 'open' && !leftOut.has(id)).slice(0, CHANGE_LIMITS.landedAtOnce);
}

export default function ReviewPage() {
  const [params, setParams] = useSearchParams();
  const asked = params.get('state');
  const state = asked === 'landed' || asked === 'discarded' ? asked : 'open';
  const open = useOpenChanges();
  const ready = state === 'open' ? readyToLand(open.data ?? []) : [];
  useShortcuts();
  const actions = (
    <>
      <Segments label="State" options={STATES} value={state} onChange={(chosen) => setParams({ state: chosen })} />
      {ready.length > 0 && (
        <ActionButton look="primary" icon={GitMerge} action={() => askToLand(ready)}>
          Land all ({ready.length})
        </ActionButton>
      )}
    </>
  );
  return (
    <Page title="Review" about={state === 'open' ? 'In a good order to land them' : 'Newest first'} actions={actions}>
      {state === 'open' ? (
        <Loaded query={open}>{(changes) => <ChangeList changes={changes} none="Nothing waits for review" />}</Loaded>
      ) : (
        <ClosedChanges state={state} />
      )}
    </Page>
  );
}
