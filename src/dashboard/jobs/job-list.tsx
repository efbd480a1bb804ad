import './job-list.css';
import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { X } from 'lucide-react';
import { useCallback, useEffect, useRef, useState } from 'react';
import type { Job } from '../../protocol/job.ts';
import { Button } from '../ui/button.tsx';
import { JobActions } from './job-actions.tsx';
import { JobRow } from './job-row.tsx';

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

export function JobList({ jobs, loadMore }: { jobs: Job[]; loadMore?: () => unknown }) {
  const list = useRef<HTMLUListElement>(null);
  const [selectedIds, setSelectedIds] = useState<ReadonlySet<string>>(new Set());
  const selected = selectedIds.size > 0 ? jobs.filter(({ id }) => selectedIds.has(id)) : [];
  const select = useCallback((id: string, isSelected: boolean) => {
    setSelectedIds((ids) => new Set(isSelected ? [...ids, id] : [...ids].filter((other) => other !== id)));
  }, []);

  const scrollMargin = list.current?.offsetTop ?? 0;
  const rows = useWindowVirtualizer({
    count: jobs.length,
    estimateSize: () => 44,
    getItemKey: useCallback((index: number) => jobs[index]?.id ?? index, [jobs]),
    overscan: 6,
    scrollMargin,
  });
  const inView = rows.getVirtualItems();
  const isNearEnd = (inView.at(-1)?.index ?? 0) >= jobs.length - LOOK_AHEAD;
  useEffect(() => {
    if (isNearEnd) loadMore?.();
  }, [isNearEnd, loadMore]);

  return (
    <>
      <div className="card job-list">
        <div className="job-row job-heading">
          <label className="job-check">
            <input
              type="checkbox"
              aria-label={`Select these ${jobs.length} jobs`}
              checked={selected.length === jobs.length}
              onChange={({ target }) => setSelectedIds(new Set(target.checked ? jobs.map(({ id }) => id) : []))}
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
                <JobRow job={job} isSelected={selectedIds.has(job.id)} onSelect={select} />
              </li>
            );
          })}
        </ul>
      </div>
      {selected.length > 0 && (
        <section className="selection cluster" aria-label="Selected jobs">
          <strong>{selected.length} selected</strong>
          <JobActions jobs={selected} />
          <Button look="quiet" icon={X} aria-label="Select none" onClick={() => setSelectedIds(new Set())} />
        </section>
      )}
    </>
  );
}
