import './shell.css';
import { CalendarClock, ChartNoAxesGantt, Hash, ListTodo, Server, Settings, Workflow } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';
import { connection, followFeed } from '../plane/feed.ts';
import { DialogHost } from '../ui/dialog.tsx';
import { Loading } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Alerts } from './alerts.tsx';
import { Brand } from './brand.tsx';
import { Indicator } from './indicator.tsx';

const TABS = [
  ['/', 'Overview', ChartNoAxesGantt],
  ['/remote', 'Remote', ListTodo],
  ['/channels', 'Channels', Hash],
  ['/runs', 'Runs', Workflow],
  ['/fleet', 'Fleet', Server],
  ['/schedules', 'Schedules', CalendarClock],
  ['/settings', 'Settings', Settings],
] as const;

export function Shell({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  // Reads begin once the feed is open, so that no change falls between the two.
  const isReady = connection.use() !== 'connecting';

  useEffect(() => {
    const signedOut = new AbortController();
    void followFeed(signedOut.signal);
    return () => signedOut.abort();
  }, []);

  useEffect(() => void scrollTo(0, 0), [path]);

  return (
    <div className="shell">
      <header className="sidebar">
        <a className="unseen button" href="#main">
          Skip to the content
        </a>
        <Brand />
        {isReady && <Indicator />}
        <nav aria-label="Pages">
          {TABS.map(([href, name, Icon]) => (
            <Link key={href} href={href} aria-current={`/${path.split('/')[1]}` === href ? 'page' : undefined}>
              <Icon />
              {name}
            </Link>
          ))}
        </nav>
      </header>
      <main id="main" className="stack">
        {isReady && <Alerts />}
        {isReady ? <div>{children}</div> : <Loading />}
      </main>
      <DialogHost />
      <Toasts />
    </div>
  );
}
