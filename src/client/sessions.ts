import type { Transport } from './transport.ts';

export const sessionsAt = (_transport: Transport) => ({});
