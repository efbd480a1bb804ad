import type { Run, Task } from '../../protocol/runs/api.ts';
import type { StepStatus } from '../../protocol/runs/journal.ts';
import { counted } from '../../protocol/text.ts';
import type { State } from '../ui/badge.tsx';

/** To the plane a run is `waiting` whenever its process is, even while its jobs work. */
export function stateOfRun({ state, paused, needsPerson }: Run): State {
  if (state !== 'running' && state !== 'waiting') return state;
  return paused ? 'paused' : needsPerson ? 'needs_you' : 'running';
}

export function stateOfStep({ status, kind, jobStatus, needsPerson }: Task): State {
  if (status !== 'pending') return status;
  if (needsPerson) return 'needs_you';
  return kind === 'sleep' ? 'sleeping' : (jobStatus ?? 'pending');
}

/** Such as `2 of 5 steps done, 1 failed`. */
export function progressOf(counts: Partial<Record<StepStatus, number>>): string {
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return `${counts.completed ?? 0} of ${counted(all, 'step')} done${counts.failed ? `, ${counts.failed} failed` : ''}`;
}

export const stepPath = (runId: string, effectId: string): string => `/runs/${runId}?step=${effectId}`;
