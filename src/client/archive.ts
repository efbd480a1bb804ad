import type { Transport } from './transport.ts';

export const archiveAt = (_transport: Transport) => ({});
