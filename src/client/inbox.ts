import type { Dismissal, DismissRequest, Inbox } from '../protocol/inbox.ts';
import type { Transport } from './transport.ts';

const INBOX = '/api/inbox';

export const inboxAt = (transport: Transport) => ({
  /** All that waits for a person. */
  get: () => transport.json<Inbox>('GET', INBOX, { expect: 'items' }),

  /** Takes failures out of it. */
  dismiss: (request: DismissRequest) =>
    transport.json<Dismissal>('POST', `${INBOX}/dismiss`, { body: request, repeatable: true, expect: 'dismissed' }),
});
