import type { Timer } from './duty.ts';

export const retentionTimer: Timer = { name: 'retention', fire: async () => null };
