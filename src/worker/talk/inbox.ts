import type { InboxItem } from '../../protocol/inbox.ts';
import type { RouteContext } from '../http/route.ts';
import { samenessOf } from './rules.ts';
import { openQuestions } from './store.ts';

/** Jobs that wait with the same request make one item. */
export async function questionItems({ db }: RouteContext): Promise<InboxItem[]> {
  const asking = (await openQuestions(db)).sort((a, b) => a.question.askedAt.localeCompare(b.question.askedAt));
  return [...Map.groupBy(asking, ({ question }) => samenessOf(question)).values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ id, title, question }) => ({
      kind: question.kind,
      id,
      title,
      text: question.text,
      since: question.askedAt,
      path: `/remote/${id}`,
      question,
      jobs: alike.map((job) => ({ id: job.id, title: job.title, questionId: job.question.id })),
    })),
  );
}
