import type { InboxItem } from '../../protocol/inbox.ts';
import { counted } from '../../protocol/text.ts';
import type { RouteContext } from '../http/route.ts';
import { changeRecord } from './records.ts';
import { changePage } from './store.ts';

/** A change that is landing, or that an agent is working on, waits for nobody. */
export async function changeItems({ db }: RouteContext, limit: number): Promise<InboxItem[]> {
  const { rows } = await changePage(db, ['open'], false, limit);
  return rows
    .toReversed()
    .filter(({ activeJobIds }) => activeJobIds.length === 0)
    .map(changeRecord)
    .map((change) => ({
      kind: 'change',
      id: change.id,
      title: change.title,
      text:
        change.error ??
        change.pullRequest?.needsPerson ??
        `${counted(change.diffstat.files, 'file')} changed on ${change.branch}.`,
      since: change.createdAt,
      path: `/review/${change.id}`,
      change,
    }));
}
