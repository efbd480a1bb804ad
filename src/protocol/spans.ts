import type { JobEvent } from './history.ts';
import type { Span } from './overview.ts';

/** When a job ran and when it waited for a limit, read from its history. */
export function spansOf(events: Pick<JobEvent, 'at' | 'status' | 'data'>[]): Span[] {
  const spans: Span[] = [];
  let runner = '';
  for (const { at, status, data } of events) {
    const last = spans.at(-1);
    if (last && last.end === null) {
      if (last.kind === status) continue;
      Object.assign(last, { end: at, became: status });
    }
    if (typeof data.runner === 'string') runner = data.runner;
    if (status === 'running' || status === 'rate_limited') {
      spans.push({ kind: status, runner, start: at, end: null, became: null });
    }
  }
  return spans;
}
