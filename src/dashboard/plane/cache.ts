import { QueryClient } from '@tanstack/react-query';
import { isTransient } from '../../client/faults.ts';

const RETRY_MS = 3000;

/** Nothing goes stale with time. The feed says when to read again, and a read that met a passing fault is repeated. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: 60_000,
      retry: false,
      networkMode: 'always',
      refetchInterval: ({ state }) => isTransient(state.error) && RETRY_MS,
    },
    mutations: { networkMode: 'always' },
  },
});

/** For each key that was read again a moment ago: whether it has been asked for since. */
const resting = new Map<string, boolean>();

/** Reads a key's queries again, at most once in `restMs`. A hidden tab only marks them, for when it is shown. */
export function refresh(queryKey: string[], restMs = 500): void {
  const name = queryKey.join('/');
  if (resting.has(name)) return void resting.set(name, true);
  resting.set(name, false);
  void readAgain(queryKey).then(() =>
    setTimeout(() => {
      const isWanted = resting.get(name);
      resting.delete(name);
      if (isWanted) refresh(queryKey, restMs);
    }, restMs),
  );
}

async function readAgain(queryKey: string[]): Promise<void> {
  // A read that is under way may have begun before the change, so another follows it.
  const underWay = cache.getQueryCache().findAll({ queryKey, fetchStatus: 'fetching' });
  await Promise.allSettled(underWay.map((query) => query.promise));
  // The inbox's count is in the title of a hidden tab too.
  const isUnseen = document.hidden && queryKey[0] !== 'inbox';
  await cache.invalidateQueries({ queryKey, refetchType: isUnseen ? 'none' : 'active' });
}
