import { ListTodo, SearchX } from 'lucide-react';
import { Link } from 'wouter';
import { useJobs } from '../plane/use-jobs.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { JobFilters, useListFilter } from './job-filters.tsx';
import { JobList } from './job-list.tsx';
import { NewJobButton } from './new-job.tsx';

const NoJobs = ({ isFiltered }: { isFiltered: boolean }) => (
  <div className="card">
    {isFiltered ? (
      <Empty icon={SearchX} title="No job matches">
        <Link href="/remote">Show all jobs</Link>
      </Empty>
    ) : (
      <Empty icon={ListTodo} title="No jobs yet">
        <p>
          Choose New job, or run: <code>bifrost submit "Fix the flaky test"</code>
        </p>
      </Empty>
    )}
  </div>
);

export function JobsPage() {
  const filter = useListFilter();
  const list = useJobs(filter);
  return (
    <Page title="Remote jobs" actions={<NewJobButton />}>
      <JobFilters />
      <Loaded query={list}>
        {(jobs) =>
          jobs.length > 0 ? (
            <JobList jobs={jobs} hasMore={list.hasMore} loadMore={list.loadMore} />
          ) : (
            <NoJobs isFiltered={Object.values(filter).some(Boolean)} />
          )
        }
      </Loaded>
    </Page>
  );
}
