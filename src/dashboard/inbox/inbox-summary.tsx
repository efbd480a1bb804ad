import './inbox.css';
import { Inbox } from 'lucide-react';
import { Link } from 'wouter';
import type { InboxKind } from '../../protocol/inbox.ts';
import { counted } from '../../protocol/text.ts';
import { useInbox } from '../plane/queries.ts';
import { SteadyList } from '../ui/steady-list.tsx';
import { entriesOf, holdsWorkUp } from './inbox-entries.tsx';

/** The inbox at the top of the overview: what holds work up can be answered here, and the rest is counted. */
export function InboxSummary() {
  const { data } = useInbox();
  if (!data) return null;
  const { items } = data;
  const countOf = (kind: InboxKind) => items.filter((item) => item.kind === kind).length;
  const [failures, changes] = [countOf('failure'), countOf('change')];
  return (
    <section className="stack inbox-summary" aria-label="Inbox">
      <div className="card cluster">
        <Inbox />
        <Link href="/inbox" className="plain-link">
          Inbox
        </Link>
        <span className="muted">
          {items.length > 0 ? counted(items.length, 'thing waits', 'things wait') : 'Nothing waits'} for you
        </span>
        {failures > 0 && <Link href="/inbox">{counted(failures, 'failure')} to deal with</Link>}
        {changes > 0 && <Link href="/review">{counted(changes, 'change waits', 'changes wait')} for your review</Link>}
      </div>
      <SteadyList label="Waiting for you" entries={items.filter(holdsWorkUp).flatMap((item) => entriesOf(item))} />
    </section>
  );
}
