// The `progress` messages of a job's channel. Each is two rows written, so a busy agent gets one a minute.

import { isScript } from '../../protocol/output.ts';
import type { Cycle } from '../engine/cycle.ts';
import { jobsOf } from './book.ts';
import type { JobRow } from './schema.ts';

const INTERVAL_MS = 60_000;
const MAX_TOOLS = 50;

export function noteTools(cycle: Cycle, job: JobRow, called: string[]): void {
  const tools = called.filter((tool) => !isScript(tool));
  const { toldAt = 0, untold = [] } = job.progress ?? {};
  const counts = new Map(untold);
  for (const tool of tools) counts.set(tool, (counts.get(tool) ?? 0) + 1);
  if (tools.length > 0) jobsOf(cycle).change(job, { progress: { toldAt, untold: [...counts].slice(0, MAX_TOOLS) } });
  if (cycle.now - toldAt >= INTERVAL_MS) tellProgress(cycle, job);
}

export function tellProgress(cycle: Cycle, job: JobRow): void {
  const untold = job.progress?.untold ?? [];
  if (untold.length === 0) return;
  const summary = untold.map(([tool, uses]) => (uses > 1 ? `${tool} ×${uses}` : tool)).join(', ');
  jobsOf(cycle).appendEvent(job, 'progress', `Used ${summary}.`, { tools: Object.fromEntries(untold) });
  jobsOf(cycle).change(job, { progress: { toldAt: cycle.now, untold: [] } });
}
