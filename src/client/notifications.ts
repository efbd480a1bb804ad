import type { Transport } from './transport.ts';

export const notificationsAt = (_transport: Transport) => ({});
