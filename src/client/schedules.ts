import type { Transport } from './transport.ts';

export const schedulesAt = (_transport: Transport) => ({});
