import { useInfiniteQuery } from '@tanstack/react-query';
import { useDeferredValue, useMemo } from 'react';
import type { Job, JobFilter, JobPage } from '../../protocol/job.ts';
import { isFoundBy } from '../../protocol/search.ts';
import { client } from './client.ts';
import { type Heard, heardJobs } from './news.ts';

const PAGE_SIZE = 100;

export type ListFilter = Pick<JobFilter, 'status' | 'type' | 'runner' | 'createdBy' | 'q' | 'parent' | 'since'>;

const matches = (job: Job, { status, type, runner, createdBy, q, parent, since }: ListFilter): boolean =>
  (!status || status.includes(job.status)) &&
  (!type || job.type === type) &&
  (!runner || job.runnerName === runner) &&
  (!createdBy || job.createdBy === createdBy) &&
  (!parent || job.parentId === parent) &&
  (!since || Date.parse(job.completedAt ?? '') >= Date.parse(since)) &&
  (!q || isFoundBy(q, job));

/** The pages that were read, with the jobs that have since changed, joined or left the list. */
function withNews(pages: (JobPage & { askedAt: number })[], heard: Heard<Job>, filter: ListFilter): Job[] {
  const unlisted = new Map(heard);
  const listed = pages.flatMap(({ jobs, askedAt }) =>
    jobs.flatMap((job) => {
      const news = heard.get(job.id);
      unlisted.delete(job.id);
      if (!news || news.at < askedAt) return [job];
      return matches(news.item, filter) ? [news.item] : [];
    }),
  );
  const [first, last] = [pages[0], pages.at(-1)];
  // An older job belongs to a page that has not been read yet.
  const oldest = (last?.nextCursor && last.jobs.at(-1)?.createdAt) || '';
  const joined = [...unlisted.values()].flatMap(({ item, at }) =>
    at >= (first?.askedAt ?? 0) && item.createdAt >= oldest && matches(item, filter) ? [item] : [],
  );
  if (joined.length === 0) return listed;
  return [...joined.reverse(), ...listed].sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
}

/** A live list of jobs, newest first. */
export function useJobs(filter: ListFilter) {
  const { data, error, refetch, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ['jobs', filter],
    queryFn: async ({ pageParam: cursor }) => ({
      askedAt: performance.now(),
      ...(await client.jobs.page({ ...filter, cursor, limit: PAGE_SIZE })),
    }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    gcTime: 0,
  });
  const heard = useDeferredValue(heardJobs.use());
  const jobs = useMemo(() => data && withNews(data.pages, heard, filter), [data, heard, filter]);
  return {
    data: jobs,
    error,
    refetch,
    hasMore: hasNextPage,
    loadMore: hasNextPage && !isFetching && !error ? fetchNextPage : undefined,
  };
}
