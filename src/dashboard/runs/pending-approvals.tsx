import { useInbox } from '../plane/queries.ts';
import { Approval } from './approvals.tsx';

/** The questions that the inbox has. A run's own page always has all of its own. */
export const PendingApprovals = () =>
  useInbox().data?.items.flatMap((item) =>
    item.kind === 'approval'
      ? item.steps.map(({ effectId, question }) => (
          <Approval
            key={`${item.id} ${effectId} ${item.since}`}
            run={{ runId: item.id, processId: item.title }}
            step={{ effectId, title: question }}
            askedAt={item.since}
          />
        ))
      : [],
  );
