import type { Span } from '../../protocol/overview.ts';
import { toneOf } from '../ui/badge.tsx';
import type { Bar } from '../ui/timeline.tsx';

export const SPAN_LEGEND = {
  Done: 'good',
  Failed: 'bad',
  Running: 'busy',
  Stopped: 'plain',
  'Rate limit': 'warn',
} as const;

/** A stretch of work has the tone of how it ended. */
export function barOf({ kind, start, end, became }: Span, job: { id: string; title: string }): Bar {
  const ending = kind === 'rate_limited' ? kind : (became ?? kind);
  const state = ending === kind || ending === 'done' || ending === 'failed' ? ending : undefined;
  const label = `${job.title} (${state?.replace('_', ' ') ?? 'stopped'})`;
  return { key: `${job.id} ${kind} ${start}`, start, end, tone: state ? toneOf(state) : 'plain', label };
}
