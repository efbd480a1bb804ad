import './timeline.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { planeNow, useClock } from '../plane/clock.ts';
import type { Tone } from './badge.tsx';
import { calendarDay, clockTime, dayAndTime, duration, exactTime } from './format.ts';

export interface Bar {
  key: string;
  start: string;
  /** Null while it lasts. */
  end: string | null;
  tone: Tone;
  label: string;
  href?: string;
}

export interface Lane {
  key: string;
  name: ReactNode;
  bars: Bar[];
  /** Stretches that are shaded behind the bars. */
  shades?: Bar[];
  /** A line below the lane. */
  note?: ReactNode;
}

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 2, 5, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 30, 365].map((count) => count * DAY),
].sort((a, b) => a - b);
const MAX_TICKS = 6;
const MAX_ROWS = 12;

/** Round times of the reader's own zone. */
function ticksBetween(from: number, to: number): { at: number; text: string }[] {
  const step = STEPS.find((candidate) => (to - from) / candidate <= MAX_TICKS) ?? to - from;
  const zoneMs = new Date(from).getTimezoneOffset() * MINUTE;
  const first = Math.ceil((from - zoneMs) / step) * step + zoneMs;
  const format = step >= DAY ? calendarDay : step >= MINUTE ? clockTime : exactTime;
  const times = Array.from({ length: Math.ceil((to - first) / step) }, (_, place) => first + place * step);
  return times.map((at) => ({ at, text: format(at) }));
}

/** Bars that overlap in time go in rows of their own. */
function inRows(bars: Bar[]): Bar[][] {
  const rows: Bar[][] = [];
  for (const bar of bars.toSorted((a, b) => Date.parse(a.start) - Date.parse(b.start))) {
    const free = rows.find((row) => (row.at(-1)?.end ?? '9') <= bar.start) ?? rows[MAX_ROWS - 1];
    if (free) free.push(bar);
    else rows.push([bar]);
  }
  return rows;
}

/** With no `to`, it runs up to now. */
export function Timeline({ lanes, from, to }: { lanes: Lane[]; from: string; to?: string | null }) {
  const start = Date.parse(from);
  // The longer the period, the more rarely its end moves by a pixel.
  useClock((now) => (to ? 0 : Math.floor(now / (now - start > HOUR ? MINUTE : SECOND))));
  const end = Math.max(to ? Date.parse(to) : planeNow(), start + SECOND);
  const percent = (at: number) => Math.min(100, Math.max(0, ((at - start) / (end - start)) * 100));
  const ticks = ticksBetween(start, end);

  function shape(bar: Bar, className: string) {
    const [begins, ends] = [Date.parse(bar.start), bar.end ? Date.parse(bar.end) : end];
    const title = `${bar.label}: ${duration(ends - begins)} from ${dayAndTime(begins)}`;
    const style = { left: `min(${percent(begins)}%, 100% - 4px)`, width: `${percent(ends) - percent(begins)}%` };
    const props = { className: `mark ${className}`, 'data-tone': bar.tone, 'aria-label': title, title, style };
    // A night has hundreds of bars, and the job list is the keyboard's way to the same jobs.
    return bar.href ? (
      <Link key={bar.key} href={bar.href} tabIndex={-1} {...props} />
    ) : (
      <span key={bar.key} role="img" {...props} />
    );
  }

  return (
    <div className="timeline">
      {lanes.map(({ key, name, bars, shades = [], note }) => (
        <div key={key} className="lane">
          <div className="lane-name">{name}</div>
          <div className="lane-track">
            {ticks.map(({ at }) => (
              <i key={at} style={{ left: `${percent(at)}%` }} />
            ))}
            {shades.map((bar) => shape(bar, 'shade'))}
            {inRows(bars).map((row) => (
              <div key={row[0]?.key}>{row.map((bar) => shape(bar, 'bar'))}</div>
            ))}
          </div>
          {note && <p className="lane-note muted lines">{note}</p>}
        </div>
      ))}
      <div className="timeline-axis" aria-hidden>
        {ticks.map(({ at, text }) => (
          <span key={at} style={{ left: `min(${percent(at)}%, 100% - 4ch)` }}>
            {text}
          </span>
        ))}
      </div>
    </div>
  );
}
