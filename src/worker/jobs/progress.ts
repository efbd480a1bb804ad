// The `progress` messages of a job's channel. Each is two rows written, so a busy agent gets one a minute.

import { isScript } from '../../protocol/output.ts';
import type { Turn } from '../engine/cycle.ts';
import type { JobRow } from './schema.ts';

const INTERVAL_MS = 60_000;
const MAX_TOOLS = 50;

export function noteTools(turn: Turn, job: JobRow, called: string[]): void {
  const tools = called.filter((tool) => !isScript(tool));
  const { toldAt = 0, untold = [] } = job.progress ?? {};
  const counts = new Map(untold);
  for (const tool of tools) counts.set(tool, (counts.get(tool) ?? 0) + 1);
  if (tools.length > 0) turn.change(job, { progress: { toldAt, untold: [...counts].slice(0, MAX_TOOLS) } });
  if (turn.now - toldAt >= INTERVAL_MS) tellProgress(turn, job);
}

export function tellProgress(turn: Turn, job: JobRow): void {
  const untold = job.progress?.untold ?? [];
  if (untold.length === 0) return;
  const summary = untold.map(([tool, uses]) => (uses > 1 ? `${tool} ×${uses}` : tool)).join(', ');
  turn.appendEvent(job, 'progress', `Used ${summary}.`, { tools: Object.fromEntries(untold) });
  turn.change(job, { progress: { toldAt: turn.now, untold: [] } });
}
