import type { Transport } from './transport.ts';

export const reportsAt = (_transport: Transport) => ({});
