import type { Timer } from './duty.ts';
import type { Turn } from './turn.ts';

export const notificationCommands = {};

export const outboxTimer: Timer = { name: 'outbox', fire: async () => null };

export async function fillOutbox(_turn: Turn): Promise<void> {}
