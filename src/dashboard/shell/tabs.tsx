import './tabs.css';
import {
  CalendarClock,
  ChartNoAxesGantt,
  Ellipsis,
  GitPullRequestArrow,
  Hash,
  Inbox,
  ListTodo,
  Server,
  Settings,
  Workflow,
} from 'lucide-react';
import { useState } from 'react';
import { Link, useLocation } from 'wouter';
import { InboxCount } from '../inbox/inbox-count.tsx';

const TABS = [
  ['/inbox', 'Inbox', Inbox],
  ['/', 'Overview', ChartNoAxesGantt],
  ['/remote', 'Remote', ListTodo],
  ['/review', 'Review', GitPullRequestArrow],
  ['/runs', 'Runs', Workflow],
  ['/channels', 'Channels', Hash],
  ['/fleet', 'Fleet', Server],
  ['/schedules', 'Schedules', CalendarClock],
  ['/settings', 'Settings', Settings],
] as const;

/** A phone has room for four. The others are behind More. */
export function Tabs({ isReady }: { isReady: boolean }) {
  const [path] = useLocation();
  const [showsAll, setShowsAll] = useState(false);
  return (
    <nav className="tabs" aria-label="Pages">
      {TABS.map(([href, name, Icon]) => (
        <Link
          key={href}
          href={href}
          aria-current={`/${path.split('/')[1]}` === href ? 'page' : undefined}
          onClick={() => setShowsAll(false)}
        >
          <Icon />
          {name}
          {href === '/inbox' && isReady && <InboxCount />}
        </Link>
      ))}
      <button type="button" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
        <Ellipsis />
        More
      </button>
    </nav>
  );
}
