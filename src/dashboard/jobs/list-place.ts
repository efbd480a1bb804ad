// Back returns to the row that was at the top. The browser cannot do that itself: by then the list has only one page.
import { useEffect, useState } from 'react';
import type { Job } from '../../protocol/job.ts';

/** By the query of the list's URL. */
const places = new Map<string, { jobId: string; index: number }>();

let hasComeBack = false;
addEventListener('popstate', () => {
  hasComeBack = true;
});
// The router's own event, for a link that was followed.
addEventListener('pushState', () => {
  hasComeBack = false;
});

interface List {
  jobs: Job[];
  hasMore: boolean;
  topIndex: number | undefined;
  scrollTo: (index: number) => void;
}

/** True while it needs more of the list to get there. */
export function useListPlace({ jobs, hasMore, topIndex, scrollTo }: List): boolean {
  const [query] = useState(location.search);
  const [sought, setSought] = useState(hasComeBack ? places.get(query) : undefined);
  const found = sought ? jobs.findIndex(({ id }) => id === sought.jobId) : -1;
  const needsMore = sought !== undefined && found < 0 && hasMore && jobs.length <= sought.index;
  const jobId = jobs[topIndex ?? 0]?.id;

  useEffect(() => {
    if (needsMore) return;
    if (sought) scrollTo(found < 0 ? sought.index : found);
    else if (topIndex && jobId) places.set(query, { jobId, index: topIndex });
    else places.delete(query);
    setSought(undefined);
  });
  return needsMore;
}
