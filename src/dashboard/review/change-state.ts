import type { Change } from '../../protocol/change.ts';
import type { State } from '../ui/badge.tsx';

export function stateOfChange({ state, activeJobId, errorKind, finished }: Change): State {
  if (state !== 'open') return state;
  if (activeJobId) return 'revising';
  if (errorKind) return 'not_landed';
  return finished ? 'open' : 'unfinished';
}

/** Whether it can be landed, revised or discarded. */
export const isIdle = ({ state, activeJobId }: Change): boolean => state === 'open' && !activeJobId;
