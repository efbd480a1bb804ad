import './inbox.css';
import { useQuery } from '@tanstack/react-query';
import { Inbox as InboxIcon } from 'lucide-react';
import { useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { Inbox, InboxItem } from '../../protocol/inbox.ts';
import { counted } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { useInbox } from '../plane/queries.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { SteadyList } from '../ui/steady-list.tsx';
import { entriesOf } from './inbox-entries.tsx';

/** A request that several jobs share, as that of the job with this id, so that a single answer is for that job. */
function ledBy(id: string, item: InboxItem): InboxItem {
  const job = 'jobs' in item && item.jobs.find((each) => each.id === id);
  if (!job) return item;
  const [question, jobs] = [{ ...item.question, id: job.questionId }, [...new Set([job, ...item.jobs])]];
  return { ...item, id, title: job.title, path: `/remote/${id}`, question, jobs };
}

const isNamedBy = (id: string, item: InboxItem): boolean =>
  item.id.startsWith(id) || ('change' in item && item.change.jobIds.includes(id));

/** The id of a link is a job's or a run's. */
const pageOf = (id: string) =>
  client.jobs.get(id).then(
    (job) => ({ title: job.title, path: `/remote/${job.id}` }),
    () => client.runs.get(id).then((run) => ({ title: run.processId, path: `/runs/${run.runId}` })),
  );

function Gone({ id, truncated }: { id: string; truncated: boolean }) {
  const { data: page, error } = useQuery({ queryKey: ['linked', id], queryFn: () => pageOf(id) });
  if (error) return <Notice>The link names nothing that waits on this plane.</Notice>;
  return (
    <Notice>
      {truncated ? 'That has been dealt with, or is not among those shown.' : 'That has been dealt with.'}{' '}
      {page && <Link href={page.path}>Open {page.title}</Link>}
    </Notice>
  );
}

const nothing = (
  <div className="card">
    <Empty icon={InboxIcon} title="Nothing waits for you">
      Questions, requests for permission, approvals, failures and changes to review show here as they come.
    </Empty>
  </div>
);

function Items({ inbox, linkedId }: { inbox: Inbox; linkedId?: string }) {
  const { truncated } = inbox;
  const items = linkedId ? inbox.items.map((item) => ledBy(linkedId, item)) : inbox.items;
  const linked = items.find((item) => linkedId && isNamedBy(linkedId, item));
  const [wasGone] = useState(!linked);
  // What a link names comes first, so that its buttons are in view on a phone.
  const ordered = [...new Set(linked ? [linked, ...items] : items)];
  const entries = ordered.flatMap((item) => entriesOf(item, item === linked));
  return (
    <>
      {linkedId && wasGone && <Gone id={linkedId} truncated={truncated} />}
      <SteadyList label="Waiting for you" entries={entries} empty={nothing} />
      {truncated && <Notice>More wait than are shown. They move up as you deal with these.</Notice>}
    </>
  );
}

function DismissAll({ ids, onDone }: { ids: string[]; onDone: () => unknown }) {
  const dismiss = () =>
    confirm('Dismiss', counted(ids.length, 'failure'), 'They leave the inbox, and stay in the lists.', () =>
      client.inbox.dismiss({ ids }).then(onDone),
    );
  return ids.length > 1 && <ActionButton action={dismiss}>Dismiss {ids.length} failures</ActionButton>;
}

export default function InboxPage() {
  const linkedId = useSearchParams()[0].get('item')?.trim().toLowerCase() || undefined;
  const query = useInbox();
  // The list begins anew, so that what the reader has swept away leaves no gaps.
  const [sweeps, setSweeps] = useState(0);
  const swept = () => query.refetch().then(() => setSweeps(sweeps + 1));
  const failures = query.data?.items.filter(({ kind }) => kind === 'failure') ?? [];
  return (
    <div className="inbox-page">
      <Page title="Inbox" actions={<DismissAll ids={failures.map(({ id }) => id)} onDone={swept} />}>
        <Loaded query={query}>
          {(inbox) => <Items key={`${linkedId} ${sweeps}`} inbox={inbox} linkedId={linkedId} />}
        </Loaded>
      </Page>
    </div>
  );
}
