import './shell.css';
import { type ReactNode, useEffect } from 'react';
import { useLocation } from 'wouter';
import { connection, followFeed } from '../plane/feed.ts';
import { DialogHost } from '../ui/dialog.tsx';
import { Loading } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Alerts } from './alerts.tsx';
import { Brand } from './brand.tsx';
import { Indicator } from './indicator.tsx';
import { Tabs } from './tabs.tsx';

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
        <Tabs isReady={isReady} />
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
