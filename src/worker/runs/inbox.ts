import type { InboxItem } from '../../protocol/inbox.ts';
import type { RouteContext } from '../http/route.ts';
import { iso } from '../time.ts';
import { pendingBreakpoints } from './store.ts';

/** A run can wait at several breakpoints side by side, and makes one item. */
const STEPS_PER_ITEM = 5;

export async function approvalItems({ db }: RouteContext, limit: number): Promise<InboxItem[]> {
  const waiting = (await pendingBreakpoints(db, limit * STEPS_PER_ITEM)).toReversed();
  return [...Map.groupBy(waiting, ({ runId }) => runId).values()].flatMap((steps) =>
    steps.slice(0, 1).map(({ runId, processId, question, requestedAt }) => ({
      kind: 'approval' as const,
      id: runId,
      title: processId,
      text: question,
      since: iso(requestedAt),
      path: `/runs/${runId}`,
      steps: steps.map((step) => ({ effectId: step.effectId, key: step.key, question: step.question })),
    })),
  );
}
