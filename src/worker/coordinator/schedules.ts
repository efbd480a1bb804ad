import type { Timer } from './duty.ts';

export const scheduleCommands = {};

export const scheduleTimer: Timer = { name: 'schedules', fire: async () => null };
