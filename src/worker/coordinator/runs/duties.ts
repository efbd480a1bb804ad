import type { Reaction, Timer } from '../duty.ts';
import type { Turn } from '../turn.ts';

export const runTimer: Timer = { name: 'runs', fire: async () => null };

export const resolveRunTasks: Reaction = async () => {};

export async function tendRuns(_turn: Turn): Promise<void> {}
