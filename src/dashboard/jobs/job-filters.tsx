import './job-filters.css';
import { X } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { useSearchParams } from 'wouter';
import { JOB_TYPE_NAMES } from '../../protocol/job-types.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { useSession } from '../plane/sign-in.ts';
import type { ListFilter } from '../plane/use-jobs.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Button } from '../ui/button.tsx';
import { Options } from '../ui/field.tsx';
import { dayAndTime } from '../ui/format.ts';
import { Segments } from '../ui/segments.tsx';

const TYPING_MS = 300;

const STATUSES: Record<string, string> = {
  '': 'All',
  running: 'Running',
  'pending,scheduled': 'Waiting',
  rate_limited: 'Rate limited',
  done: 'Done',
  failed: 'Failed',
  cancelled: 'Cancelled',
};

/** The filter in the page's URL, which has the API's own parameters. */
export function useListFilter(): ListFilter {
  const [params] = useSearchParams();
  return useMemo(() => {
    const given = (name: string) => params.get(name)?.trim() || undefined;
    const [status, type] = [given('status')?.toLowerCase().split(/, */), given('type')?.toLowerCase()];
    return {
      status,
      type,
      runner: given('runner'),
      createdBy: given('createdBy'),
      q: given('q'),
      since: given('since'),
    } as ListFilter;
  }, [params]);
}

function Search({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      onChange(typed);
      setTyped(undefined);
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, onChange]);
  return (
    <input
      type="search"
      className="control"
      aria-label="Search"
      placeholder="Title, name or id"
      maxLength={LIMITS.titleChars}
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
    />
  );
}

export function JobFilters() {
  const [params, setParams] = useSearchParams();
  const runners = useRunners().data?.map(({ name }) => name) ?? [];
  const [me, createdBy] = [useSession()?.name ?? '', params.get('createdBy')];
  const since = Date.parse(params.get('since') ?? '');

  function set(name: string, value: string) {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: name === 'q' });
  }

  const choice = (name: string, options: readonly string[]) => (
    <select
      className="control"
      aria-label={`Filter by ${name}`}
      value={params.get(name) ?? ''}
      onChange={({ target }) => set(name, target.value)}
    >
      <Options blank={`Any ${name}`} options={options} chosen={params.get(name)} />
    </select>
  );

  return (
    <search className="job-filters cluster">
      <Segments
        label="Status"
        options={STATUSES}
        value={params.get('status') ?? ''}
        onChange={(value) => set('status', value)}
      />
      <Search value={params.get('q') ?? ''} onChange={(value) => set('q', value)} />
      {choice('type', JOB_TYPE_NAMES)}
      {choice('runner', runners)}
      <label className="checkbox">
        <input
          type="checkbox"
          checked={createdBy === me}
          onChange={({ target }) => set('createdBy', target.checked ? me : '')}
        />
        Only mine
      </label>
      {createdBy && createdBy !== me && (
        <Button icon={X} onClick={() => set('createdBy', '')}>
          By {createdBy}
        </Button>
      )}
      {!Number.isNaN(since) && (
        <Button icon={X} onClick={() => set('since', '')}>
          Ended since {dayAndTime(since)}
        </Button>
      )}
    </search>
  );
}
