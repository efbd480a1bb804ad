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

const ENDINGS = { done: 'done', failed: 'failed', running: 'running' } as const;

/** A stretch of work has the tone of how it ended. */
export function barOf({ kind, start, end, became }: Span, job: { id: string; title: string }): Bar {
  const outcome = kind === 'rate_limited' ? kind : ENDINGS[(became ?? kind) as keyof typeof ENDINGS];
  const label = `${job.title} (${outcome?.replace('_', ' ') ?? 'stopped'})`;
  return { key: `${job.id} ${kind} ${start}`, start, end, tone: outcome ? toneOf(outcome) : 'plain', label };
}
