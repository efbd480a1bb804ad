import { useMutation } from '@tanstack/react-query';
import { useEffect, useMemo, useState } from 'react';
import type { Change } from '../../protocol/change.ts';
import type { FileDiff } from '../../protocol/patch.ts';
import { newsSince } from '../../protocol/patch-news.ts';
import { usePatch } from '../diff/use-patch.ts';
import { client } from '../plane/client.ts';

/** Compares a change with how an earlier job left it: at first, with how it was at the last look. This counts as one. */
export function useNews({ id, jobIds, headJobId, seenJobId, reviewedJobId }: Change, files: FileDiff[]) {
  const [look, setLook] = useState(() => ({
    headJobId,
    sinceJobId: [seenJobId, reviewedJobId].find((jobId) => jobId && jobId !== headJobId) ?? '',
  }));
  if (look.headJobId !== headJobId) setLook({ headJobId, sinceJobId: look.headJobId });

  const { mutate: noteLook } = useMutation({ mutationFn: (jobId: string) => client.changes.markSeen(id, { jobId }) });
  useEffect(() => {
    if (seenJobId !== headJobId) noteLook(headJobId);
  }, [seenJobId, headJobId, noteLook]);

  const { sinceJobId } = look;
  const earlier = usePatch(['job', sinceJobId], sinceJobId ? () => client.jobs.diff(sinceJobId) : undefined);
  const news = useMemo(
    () => earlier.data && new Map(newsSince(earlier.data.files, files).map((each) => [each.path, each])),
    [earlier.data, files],
  );
  return {
    news,
    error: earlier.error,
    sinceJobId,
    earlierJobIds: jobIds.slice(0, jobIds.indexOf(headJobId)),
    compareWith: (jobId: string) => setLook({ headJobId, sinceJobId: jobId }),
  };
}
