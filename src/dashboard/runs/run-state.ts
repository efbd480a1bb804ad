import type { Run } from '../../protocol/run.ts';
import type { State } from '../ui/badge.tsx';

export const stateOfRun = ({ state, paused, completedAt }: Run): State => (paused && !completedAt ? 'paused' : state);
