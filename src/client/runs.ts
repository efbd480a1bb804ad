import type { Transport } from './transport.ts';

export const runsAt = (_transport: Transport) => ({});
