import type { Report } from '../protocol/report.ts';
import type { Storage } from '../protocol/storage.ts';
import type { UsageReport } from '../protocol/usage-report.ts';
import type { Transport } from './transport.ts';

export const reportsAt = (transport: Transport) => ({
  /** Tokens and cost by day, backend and model, over the last 7 days or `days`. */
  usage: (query: { days?: number | string } = {}) =>
    transport.json<UsageReport>('GET', '/api/usage', { query, expect: 'usage' }),
  /** How full the plane's database is. */
  storage: () => transport.json<Storage>('GET', '/api/storage', { expect: 'bytes' }),
  /** What has ended in the last 12 hours or `since` an instant, and what is still open. */
  report: (query: { since?: string; limit?: number | string } = {}) =>
    transport.json<Report>('GET', '/api/report', { query, expect: 'counts' }),
});
