import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { Job } from '../../protocol/job.ts';
import { JobRow } from './job-row.tsx';
import { useListPlace } from './list-place.ts';
import { SelectionBar, useSelection } from './selection.tsx';

/** The next page is read when the view comes this many rows near the end. */
const LOOK_AHEAD = 40;

const COLUMNS = {
  status: 'Status',
  title: 'Job',
  agent: 'Agent',
  runner: 'Runner',
  took: 'Time',
  cost: 'Cost',
  age: 'Created',
};

interface Props {
  jobs: Job[];
  hasMore: boolean;
  /** Absent while a page is being read. */
  loadMore?: () => unknown;
}

export function JobList({ jobs, hasMore, loadMore }: Props) {
  const list = useRef<HTMLUListElement>(null);
  const selection = useSelection(jobs, hasMore);
  const [scrollMargin, setScrollMargin] = useState(0);
  useLayoutEffect(() => setScrollMargin(list.current?.offsetTop ?? 0));
  const rows = useWindowVirtualizer({
    count: jobs.length,
    estimateSize: () => 44,
    getItemKey: useCallback((index: number) => jobs[index]?.id ?? index, [jobs]),
    overscan: 6,
    scrollMargin,
  });
  const inView = rows.getVirtualItems();
  const isNearEnd = (inView.at(-1)?.index ?? 0) >= jobs.length - LOOK_AHEAD;
  const isSeekingPlace = useListPlace({
    jobs,
    hasMore,
    topIndex: rows.range?.startIndex,
    scrollTo: (index) => rows.scrollToIndex(index, { align: 'start' }),
  });
  const needsMore = isNearEnd || isSeekingPlace || selection.needsMore;
  // A page that has come may not be enough.
  useEffect(() => {
    if (needsMore) loadMore?.();
  }, [needsMore, loadMore, jobs.length]);

  return (
    <>
      <div className="card job-list">
        <div className="job-row job-heading">
          <label className="job-check">
            <input
              type="checkbox"
              aria-label={hasMore ? 'Select all jobs' : `Select these ${jobs.length} jobs`}
              checked={selection.isAll}
              onChange={({ target }) => selection.selectAll(target.checked)}
            />
          </label>
          {Object.entries(COLUMNS).map(([column, name]) => (
            <span key={column} className={`job-${column}`} aria-hidden>
              {name}
            </span>
          ))}
        </div>
        <ul ref={list} className="virtual" aria-label="Jobs" style={{ height: rows.getTotalSize() }}>
          {inView.map(({ key, index, start }) => {
            const job = jobs[index] as Job;
            return (
              <li key={key} ref={rows.measureElement} data-index={index} style={{ top: start - scrollMargin }}>
                <JobRow job={job} isSelected={selection.ids.has(job.id)} onSelect={selection.select} />
              </li>
            );
          })}
        </ul>
      </div>
      <SelectionBar {...selection} />
    </>
  );
}
