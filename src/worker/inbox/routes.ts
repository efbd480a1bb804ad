import { Dismissal, DismissRequest, INBOX_KINDS, INBOX_LIMIT, Inbox } from '../../protocol/inbox.ts';
import { inReader } from '../http/reader.ts';
import { type RouteContext, route } from '../http/route.ts';
import { dismiss } from './failures.ts';

const roles = ['admin', 'client'] as const;

/** Of a kind that has too many it keeps the newest, since those are what notifications have just linked to. */
async function readInbox(context: RouteContext): Promise<Inbox> {
  const found = await Promise.all(context.features.map(({ inbox }) => inbox?.(context, INBOX_LIMIT + 1) ?? []));
  const waiting = found.flat().sort((a, b) => a.since.localeCompare(b.since));
  const items = INBOX_KINDS.flatMap((kind) => waiting.filter((item) => item.kind === kind).slice(-INBOX_LIMIT));
  return { items, truncated: items.length < waiting.length };
}

export const inboxRoutes = [
  route(
    { method: 'get', paths: ['/api/inbox'], summary: 'All that waits for a person', roles, result: Inbox },
    inReader('inbox', readInbox),
  ),

  route(
    {
      method: 'post',
      paths: ['/api/inbox/dismiss'],
      summary: 'Take failures out of the inbox',
      roles,
      body: DismissRequest,
      result: Dismissal,
    },
    ({ coordinator, body }) => coordinator.run(dismiss, body.ids),
  ),
];
