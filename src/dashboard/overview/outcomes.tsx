import type { Overview } from '../../protocol/overview.ts';
import { planeNow } from '../plane/clock.ts';
import { Card } from '../ui/card.tsx';
import { calendarDay, clockTime, inWords, weekdayAndHour } from '../ui/format.ts';
import { Legend } from '../ui/legend.tsx';
import { type Column, ColumnChart } from './column-chart.tsx';

const SERIES = { Done: 'good', Failed: 'bad', Cancelled: 'plain' } as const;

const [MINUTE, HOUR] = [60_000, 3_600_000];
const STEPS = [5 * MINUTE, HOUR, 2 * HOUR];
const DAY = 24 * HOUR;
const MAX_COLUMNS = 16;

function columnsOf({ from, jobs }: Overview): Column[] {
  const [start, now] = [Date.parse(from), planeNow()];
  const step = STEPS.find((candidate) => (now - start) / candidate <= MAX_COLUMNS) ?? DAY;
  const first = start - ((start - new Date(start).getTimezoneOffset() * MINUTE) % step);
  const format = step === DAY ? calendarDay : step > HOUR ? weekdayAndHour : clockTime;
  const columns = Array.from({ length: Math.floor((now - first) / step) + 1 }, (_, place): Column => {
    return { label: format(first + place * step), values: {} };
  });
  for (const { completedAt, status } of jobs) {
    const values = completedAt && columns[Math.floor((Date.parse(completedAt) - first) / step)]?.values;
    if (values) values[inWords(status)] = (values[inWords(status)] ?? 0) + 1;
  }
  return columns;
}

export const Outcomes = ({ overview }: { overview: Overview }) => (
  <Card title="Outcomes" aside={<Legend entries={SERIES} />}>
    <ColumnChart columns={columnsOf(overview)} series={SERIES} format={String} />
  </Card>
);
