import { useEffect } from 'react';
import { connection } from '../plane/feed.ts';
import { Failure } from '../ui/states.tsx';

const reload = () => location.reload();

/** A browser does not ask again for a page's code that it once failed to get, so only a reload heals this. */
export function PageFailure({ error }: { error: Error }) {
  useEffect(() => {
    let wasLost = connection.get() === 'lost';
    return connection.subscribe(() => {
      if (wasLost && connection.get() === 'live') reload();
      wasLost = connection.get() === 'lost';
    });
  }, []);
  return (
    <Failure
      error={`This page could not be shown (${error.message}). The plane may be down, or have been upgraded.`}
      retry={reload}
    />
  );
}
