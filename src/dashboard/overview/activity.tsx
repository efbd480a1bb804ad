import { ChartNoAxesGantt } from 'lucide-react';
import { Link } from 'wouter';
import type { Overview } from '../../protocol/overview.ts';
import type { Runner } from '../../protocol/runner.ts';
import { barOf, SPAN_LEGEND } from '../job/span-bars.ts';
import { useRunners } from '../plane/use-runners.ts';
import { StateIcon } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Legend } from '../ui/legend.tsx';
import { Empty } from '../ui/states.tsx';
import { type Lane, Timeline } from '../ui/timeline.tsx';

function lanesOf({ jobs, from }: Overview, runners: Runner[]): Lane[] {
  const spans = jobs.flatMap((job) =>
    job.spans.filter(({ end }) => end === null || end > from).map((span) => ({ ...span, bar: barOf(span, job), job })),
  );
  const byRunner = Map.groupBy(spans, ({ runner }) => runner);
  const online = new Set(runners.flatMap((runner) => (runner.online ? [runner.name] : [])));
  return [...new Set([...online, ...byRunner.keys()])].sort().map((runner) => {
    const { running = [], rate_limited: limited = [] } = Object.groupBy(byRunner.get(runner) ?? [], ({ kind }) => kind);
    const state = online.has(runner) ? 'online' : 'offline';
    const name = (
      <>
        <StateIcon state={state} />
        <Link href={`/remote?${new URLSearchParams({ runner })}`} className="plain-link" title={`${runner}: ${state}`}>
          {runner}
        </Link>
      </>
    );
    const bars = running.map(({ bar, job }) => ({ ...bar, href: `/remote/${job.id}` }));
    return { key: runner, name, bars, shades: limited.map(({ bar }) => bar) };
  });
}

export function Activity({ overview }: { overview: Overview }) {
  const runners = useRunners().data ?? [];
  return (
    <Card title="Activity" aside={<Legend entries={SPAN_LEGEND} />}>
      {overview.jobs.some(({ spans }) => spans.length > 0) ? (
        <Timeline lanes={lanesOf(overview, runners)} from={overview.from} />
      ) : (
        <Empty icon={ChartNoAxesGantt} title="Nothing has run in this period">
          {runners.length > 0 ? (
            'Choose New job, or a longer period.'
          ) : (
            <Link href="/fleet">Add a runner to begin</Link>
          )}
        </Empty>
      )}
    </Card>
  );
}
