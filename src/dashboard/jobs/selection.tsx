import './selection.css';
import { X } from 'lucide-react';
import { useCallback, useState } from 'react';
import type { Job } from '../../protocol/job.ts';
import { Button } from '../ui/button.tsx';
import { JobActions } from './job-actions.tsx';

/** Each selected job takes a request of its own. */
const MAX_SELECTED = 1000;

export function useSelection(jobs: Job[], hasMore: boolean) {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  // "All" waits for the rest of the list, and then stands for those jobs, not for any that come later.
  const [wantsAll, setWantsAll] = useState(false);
  if (wantsAll && (!hasMore || jobs.length >= MAX_SELECTED)) {
    setWantsAll(false);
    setIds(new Set(jobs.slice(0, MAX_SELECTED).map(({ id }) => id)));
  }
  const selected = ids.size > 0 ? jobs.filter(({ id }) => ids.has(id)) : [];
  const isFull = selected.length >= MAX_SELECTED;
  return {
    ids,
    selected,
    needsMore: wantsAll,
    isAll: wantsAll || isFull || (selected.length === jobs.length && !hasMore),
    leavesSomeOut: isFull && (hasMore || jobs.length > selected.length),
    select: useCallback((id: string, isSelected: boolean) => {
      setIds((before) => new Set(isSelected ? [...before, id] : [...before].filter((other) => other !== id)));
    }, []),
    selectAll(isSelected: boolean) {
      setWantsAll(isSelected);
      setIds(new Set());
    },
  };
}

export function SelectionBar({ selected, leavesSomeOut, selectAll }: ReturnType<typeof useSelection>) {
  if (selected.length === 0) return null;
  return (
    <section className="selection cluster" aria-label="Selected jobs">
      <strong>
        {selected.length} selected{leavesSomeOut && ', the most at one time'}
      </strong>
      <JobActions jobs={selected} />
      <Button look="quiet" icon={X} aria-label="Select none" onClick={() => selectAll(false)} />
    </section>
  );
}
