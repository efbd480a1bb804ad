import './column-chart.css';
import type { Tone } from '../ui/badge.tsx';

export interface Column {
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
  return (
    <div className="column-chart">
      <div className="chart-scale" aria-hidden>
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div className="chart-columns">
        {columns.map(({ label, values }, place) => {
          const parts = Object.entries(series).flatMap(([name, tone]) => {
            const value = values[name];
            return value ? [{ name, tone, value }] : [];
          });
          const title = `${label}: ${parts.map(({ name, value }) => `${name} ${format(value)}`).join(', ') || 'none'}`;
          return (
            <div key={place} role="img" aria-label={title} title={title}>
              {parts.map(({ name, tone, value }) => (
                <i key={name} className="mark" data-tone={tone} style={{ height: `${(value / top) * 100}%` }} />
              ))}
              {place % labelEvery === 1 && <span>{label}</span>}
            </div>
          );
        })}
      </div>
    </div>
  );
}
