import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import { AGENT_BACKENDS } from '../../protocol/backends.ts';
import { hasOwnCreator } from '../../protocol/people.ts';
import { dollars } from '../../protocol/text.ts';
import type { DailyUsage, UsageReport } from '../../protocol/usage-report.ts';
import { client } from '../plane/client.ts';
import type { Tone } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { calendarDay, compact } from '../ui/format.ts';
import { Legend } from '../ui/legend.tsx';
import { Segments } from '../ui/segments.tsx';
import { Loaded } from '../ui/states.tsx';
import { type Column, ColumnChart } from './column-chart.tsx';

const DAYS = 14;
const TONES = ['accent', 'busy', 'plain', 'good', 'warn'] as const;

/** The built-in agents keep their colours. Added ones follow by name. */
function seriesOf(usage: DailyUsage[] = []): Record<string, Tone> {
  const backends = new Set([...AGENT_BACKENDS, ...usage.map(({ backend }) => backend).sort()]);
  backends.delete('shell');
  return Object.fromEntries([...backends].map((backend, place) => [backend, TONES[place] ?? 'bad']));
}

/** Not every CLI reports a cost, and all report tokens. */
const MEASURES = {
  cost: { of: (row: DailyUsage) => row.costUsd ?? 0, format: (value: number) => dollars(value).replace('.00', '') },
  tokens: { of: (row: DailyUsage) => row.inputTokens + row.outputTokens, format: compact },
};

function columnsOf({ today, usage }: UsageReport, measure: (row: DailyUsage) => number): Column[] {
  return Array.from({ length: DAYS }, (_, place) => {
    const day = new Date(Date.parse(today) - (DAYS - 1 - place) * 86_400_000).toISOString().slice(0, 10);
    const values: Column['values'] = {};
    for (const row of usage) if (row.day === day) values[row.backend] = (values[row.backend] ?? 0) + measure(row);
    return { label: calendarDay(`${day}T12:00`), values };
  });
}

function ByPerson({ people = [], of, format }: Pick<UsageReport, 'people'> & (typeof MEASURES)['cost']) {
  if (!people.some(hasOwnCreator)) return null;
  const totals = new Map<string | null, number>();
  for (const row of people) totals.set(row.createdBy, (totals.get(row.createdBy) ?? 0) + of(row));
  return (
    <ul className="cluster spend-by-person" aria-label="By person">
      {[...totals]
        .sort((a, b) => b[1] - a[1])
        .map(([name, total]) => (
          <li key={name}>
            {name ? <Link href={`/remote?createdBy=${encodeURIComponent(name)}`}>{name}</Link> : 'No name'}{' '}
            {format(total)}
          </li>
        ))}
    </ul>
  );
}

export const useUsage = () => useQuery({ queryKey: ['usage'], queryFn: () => client.reports.usage({ days: DAYS }) });

export function Spend() {
  const [measure, setMeasure] = useState<keyof typeof MEASURES>('cost');
  const query = useUsage();
  const { of, format } = MEASURES[measure];
  const series = seriesOf(query.data?.usage);
  const hasSpent = (backend: string) => query.data?.usage.some((row) => row.backend === backend && of(row) > 0);
  const aside = (
    <>
      <Legend entries={Object.fromEntries(Object.entries(series).filter(([backend]) => hasSpent(backend)))} />
      <Segments label="Measure" options={{ cost: 'Cost', tokens: 'Tokens' }} value={measure} onChange={setMeasure} />
    </>
  );
  return (
    <Card title="Spend by day" aside={aside}>
      <Loaded query={query}>
        {(report) => <ColumnChart columns={columnsOf(report, of)} series={series} format={format} />}
      </Loaded>
      <ByPerson people={query.data?.people} of={of} format={format} />
      {measure === 'cost' && query.data?.usage.some(({ unpriced }) => unpriced > 0) && (
        <p className="muted">At least this much: some agents told no cost. Tokens count them all.</p>
      )}
    </Card>
  );
}
