import type { Transport } from './transport.ts';

export const loopsAt = (_transport: Transport) => ({});
