import './column-chart.css';
import type { Tone } from '../ui/badge.tsx';
import { Facts } from '../ui/facts.tsx';

export interface Column {
  /** No two columns have the same. */
  label: string;
  /** By the name of the series. */
  values: Record<string, number>;
}

interface Props {
  columns: Column[];
  series: Record<string, Tone>;
  format: (value: number) => string;
}

const LABELS = 4;

const totalOf = ({ values }: Column) => Object.values(values).reduce((sum, value) => sum + value, 0);

/** The least round number from `value` up whose half is whole too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return ([1, 1.2, 1.6, 2, 4, 6, 8].find((digit) => digit * unit >= value) ?? 10) * unit;
}

export function ColumnChart({ columns, series, format }: Props) {
  const top = roundUp(Math.max(2, ...columns.map(totalOf)));
  const labelEvery = Math.ceil(columns.length / LABELS);
  const partsOf = ({ values }: Column) =>
    Object.entries(series).flatMap(([name, tone]) => {
      const value = values[name];
      return value ? [{ name, tone, value }] : [];
    });
  const inNumbers = (column: Column) =>
    partsOf(column)
      .map(({ name, value }) => `${name} ${format(value)}`)
      .join(', ');
  const filled = columns.filter((column) => totalOf(column) > 0);
  if (filled.length === 0) return <p className="muted">None in this period.</p>;
  return (
    <>
      <div className="column-chart" aria-hidden>
        <div className="chart-scale">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <div className="chart-columns">
          {columns.map((column, place) => (
            <div key={place} title={`${column.label}: ${inNumbers(column) || 'none'}`}>
              {partsOf(column).map(({ name, tone, value }) => (
                <i key={name} className="mark" data-tone={tone} style={{ height: `${(value / top) * 100}%` }} />
              ))}
              {place % labelEvery === 1 && <span>{column.label}</span>}
            </div>
          ))}
        </div>
      </div>
      <details className="more-fields">
        <summary>In numbers</summary>
        <Facts facts={Object.fromEntries(filled.toReversed().map((column) => [column.label, inNumbers(column)]))} />
      </details>
    </>
  );
}
